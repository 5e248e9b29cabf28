select
    payer,
    measure,
    measurement_year,
    denominator,
    numerator,
    {{ ratio('numerator', 'denominator') }} as rate,
    excluded,
    is_year_to_date,
    fills_begin_late
from ({{ measure_counts(ref('part_d_adherence'), 'is_adherent') }}) as counted
