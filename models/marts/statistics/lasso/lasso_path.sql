{{ unpack_results(ref('lasso_results'), 'path') }}
