-- The groups that each member is in, for each payer and year. Null is unknown. Low income and disability hold if they
-- did on any enrolled day of the year up to as_of_date. The rest is from the latest enrollment.
{% set unit = ['person_key', 'payer', 'calendar_year'] %}
{% set age = age_on('persons.birth_date', 'make_date(plan_years.calendar_year, 1, 1)') %}

with statuses as (
    select
        eligibility.person_key,
        eligibility.payer,
        years.calendar_year,
        bool_or(dual_codes.is_dual) as is_dual,
        bool_or(eligibility.lis_flag) as has_subsidy,
        bool_or(eligibility.disability_flag) as is_disabled
    from {{ ref('int_eligibility') }} as eligibility
    inner join {{ ref('int_calendar') }} as calendar on eligibility.start_day <= calendar.as_of_day
    inner join {{ ref('int_years') }} as years
        on eligibility.start_day <= years.year_end_day and eligibility.end_day >= years.year_start_day
    {{ join_dual_codes('eligibility') }}
    group by eligibility.person_key, eligibility.payer, years.calendar_year
)

select
    plan_years.plan_year_key,
    described.plan,
    case
        when {{ age }} < 55 then '18-54'
        {% for first, last in [(55, 64), (65, 69), (70, 74), (75, 79)] %}
            when {{ age }} <= {{ last }} then '{{ first }}-{{ last }}'
        {% endfor %}
        when persons.birth_date is not null then '80+'
    end as age_band,
    described.gender as sex,
    described.dual_status_code as dual_status,
    greatest(statuses.is_dual, statuses.has_subsidy) as is_low_income,
    statuses.is_disabled
from {{ ref('int_plan_years') }} as plan_years
inner join {{ ref('int_persons') }} as persons on plan_years.person_key = persons.person_key
left join {{ ref('int_plan_members') }} as described on {{ same_keys('plan_years', 'described', unit) }}
left join statuses on {{ same_keys('plan_years', 'statuses', unit) }}
where plan_years.stands_for_year
