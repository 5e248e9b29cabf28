{{ unpack_results(ref('lasso_results'), 'cv') }}
