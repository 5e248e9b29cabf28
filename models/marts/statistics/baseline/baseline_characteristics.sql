{{ unpack_results(ref('fit_baseline_tables'), 'characteristics') }}
