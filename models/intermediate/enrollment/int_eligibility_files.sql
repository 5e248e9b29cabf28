-- The eligibility files in reading order, each with the date that the loader found in its name.
select
    source_file,
    file_series,
    cast(row_number() over (order by min(row_key)) as int) as file_order,
    {{ to_day('file_date') }} as named_day
from {{ ref('stg_eligibility') }}
group by source_file, file_series, file_date
