-- Members enrolled on the eve of each period, as their enrollment then described them.
-- Without an eligibility input, these are the people with a fill in the year before.
-- depends_on: {{ ref('int_prior_fills') }}
with periods as (
    select * from {{ ref('int_feature_periods') }}
),

persons as (
    select * from {{ ref('int_persons') }}
),

enrolled as (
    select
        spans.person_key,
        periods.period_start_day,
        cast(sum({{ overlap_days(
            'spans.start_day', 'spans.end_day', 'periods.history_start_day', 'periods.period_start_day - 1'
        ) }}) as int) as days_enrolled
    from {{ ref('int_enrollment_spans') }} as spans
    inner join periods on spans.start_day < periods.period_start_day and spans.end_day >= periods.history_start_day
    group by spans.person_key, periods.period_start_day
    having max(spans.end_day) >= periods.period_start_day - 1
),

described as (
    select
        persons.person_key,
        periods.period_start_day,
        {{ age_on('min(persons.birth_date)', 'max(periods.period_start)') }} as age,
        {{ enrollment_traits() }}
    from {{ ref('int_eligibility') }} as eligibility
    inner join persons on eligibility.person_key = persons.person_key
    inner join periods on periods.period_start_day - 1 between eligibility.start_day and eligibility.end_day
    {{ join_dual_codes('eligibility') }}
    group by persons.person_key, periods.period_start_day
)

select enrolled.*, described.age, described.is_female, described.is_dual_eligible
from enrolled
left join described on {{ same_keys('enrolled', 'described', ['person_key', 'period_start_day']) }}
{% if not has_input('eligibility') %}
    semi join {{ ref('int_prior_fills') }} as fills on {{ same_keys('enrolled', 'fills', ['person_key', 'period_start_day']) }}
{% endif %}
