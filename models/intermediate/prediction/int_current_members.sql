{{ config(materialized='view') }}

-- Whom the risk is for: members enrolled on as_of_date, with chronic therapy in this period or the one before.
-- A death without a date ends no enrollment, so it is left out here.
with periods as (
    select * from {{ ref('int_feature_periods') }}
    where is_current
),

enrolled as (
    select spans.person_key
    from {{ ref('int_enrollment_spans') }} as spans
    inner join {{ ref('int_calendar') }} as calendar on calendar.as_of_day between spans.start_day and spans.end_day
),

treated as (
    select class_days.person_key
    from {{ ref('int_class_days') }} as class_days
    inner join periods on class_days.period_start_day >= periods.history_start_day
)

select
    persons.person_id,
    periods.period_start,
    {{ columns_of('features', feature_columns()) }}
from {{ ref('int_persons') }} as persons
semi join enrolled on persons.person_key = enrolled.person_key
semi join treated on persons.person_key = treated.person_key
cross join periods
left join {{ ref('int_adherence_features') }} as features
    on persons.person_id = features.person_id and periods.period_start = features.period_start
where persons.death_day is not null or not persons.death_flag
