with given as (
    {{ input('monitoring_periods') }}
),

judged as (
    select
        row_key,
        source_file,
        row_number,
        person_id,
        device_id,
        start_date,
        end_date,
        doses_per_day,
        case when days_off > 0 then days_on end as days_on,
        case when days_off > 0 then days_off end as days_off,
        case
            {{ date_range_problems() }}
            when not ({{ is_plausible('start_date') }}) then 'start_date is implausible'
            when {{ is_too_long('start_date', 'end_date') }} then 'the period is over 10,000 days'
            when doses_per_day is null then 'doses_per_day is missing'
            when doses_per_day not between 0 and 24 then 'doses_per_day is not from 0 to 24'
            when (days_on is null) != (days_off is null) then 'days_on and days_off are not both given'
            when days_on not between 1 and 10000 or days_off not between 0 and 10000 or days_on % 1 + days_off % 1 != 0
                then 'days_on or days_off is not a whole number of days'
            when min(doses_per_day) over same_dates != max(doses_per_day) over same_dates
                then 'another row has the same dates and device_id but other doses_per_day'
        end as problem
    from given
    window same_dates as (partition by person_id, device_id, start_date, end_date)
),

followed as (
    select
        *,
        min(case when problem is null then start_date end) over (partition by person_id) as first_date,
        max(case when problem is null then end_date end) over (partition by person_id) as last_date
    from judged
)

select
    row_key,
    source_file,
    row_number,
    person_id,
    device_id,
    start_date,
    end_date,
    doses_per_day,
    days_on,
    days_off,
    case
        when problem is not null then problem
        -- There is no telling which of them is mistyped.
        when {{ is_too_long('first_date', 'last_date') }} then 'the periods of this subject span over 10,000 days'
    end as rejection_reason
from followed
