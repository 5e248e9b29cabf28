select
    {{ columns_of('counted', ['payer', 'measure', 'measurement_year', 'denominator', 'numerator']) }},
    {{ rate_with_interval('counted.numerator', 'counted.denominator') }},
    definitions.higher_is_better,
    adjustments.adjusted_rate,
    counted.excluded,
    counted.is_year_to_date,
    counted.fills_begin_late
from ({{ measure_counts(ref('measure_results'), 'in_numerator') }}) as counted
inner join {{ ref('measure_definitions') }} as definitions on counted.measure = definitions.measure
left join {{ ref('rate_adjustments') }} as adjustments
    on {{ same_keys('counted', 'adjustments', ['payer', 'measure', 'measurement_year']) }}
