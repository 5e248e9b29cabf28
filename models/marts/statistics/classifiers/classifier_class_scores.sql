{{ unpack_results(ref('classifier_fits'), 'class_scores') }}
