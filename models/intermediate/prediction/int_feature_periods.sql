-- The periods that have claims before them, and the year that each one's features look back on.
-- When the data ends with a calendar year, the next year is here too, with nothing measured yet.
with calendar as (
    select * from {{ ref('int_calendar') }}
),

periods as (
    select period_start_day, period_end_day, measured_end_day from {{ ref('int_periods') }}
    {% if not setting('period_start') %}
        union all
        select
            as_of_day + 1 as period_start_day,
            {{ to_day('make_date(year(as_of_date) + 1, 12, 31)') }} as period_end_day,
            as_of_day as measured_end_day
        from calendar
        where month(as_of_date) = 12 and day(as_of_date) = 31
    {% endif %}
),

dated as (
    select
        *,
        {{ to_date('period_start_day') }} as period_start,
        {{ to_day('cast(' ~ to_date('period_start_day') ~ " - interval '1' year as date)") }} as history_start_day
    from periods
    where period_start_day > (
        select min(claim_days.claim_day) from {{ ref('int_claim_days') }} as claim_days
        anti join {{ ref('int_stray_days') }} as strays on claim_days.claim_day = strays.claim_day
    )
)

select
    dated.period_start_day,
    dated.period_start,
    dated.history_start_day,
    dated.period_start_day - calendar.data_start_day as days_of_history,
    dated.measured_end_day - dated.period_start_day + 1 as days_measured,
    dated.measured_end_day = dated.period_end_day as is_closed,
    calendar.as_of_day < dated.period_end_day as is_current
from dated
cross join calendar
