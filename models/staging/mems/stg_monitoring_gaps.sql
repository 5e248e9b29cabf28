with given as (
    {{ input('monitoring_gaps') }}
)

select
    row_key,
    source_file,
    row_number,
    person_id,
    device_id,
    start_date,
    end_date,
    reason,
    case
        {{ date_range_problems() }}
        -- Placeholders such as 1900-01-01, 2099-12-31 and 9999-12-31 leave an end open.
        when year(start_date) <= 1900 or (year(end_date) % 100 = 99 and month(end_date) = 12) then null
        when {{ is_too_long('start_date', 'end_date') }} then 'the gap is over 10,000 days'
    end as rejection_reason
from given
