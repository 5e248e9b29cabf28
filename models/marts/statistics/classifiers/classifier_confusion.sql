{{ unpack_results(ref('classifier_fits'), 'confusion') }}
