{% set traits = ['plan', 'gender', 'dual_status_code'] %}
{% set age = age_on('persons.birth_date', 'make_date(measured.measurement_year, 1, 1)') %}

-- Each member as their latest enrollment with that payer in that year describes them.
with described as (
    select
        eligibility.person_id,
        eligibility.payer,
        years.calendar_year as measurement_year,
        {{ columns_of('eligibility', traits) }},
        row_number() over (
            partition by eligibility.person_id, eligibility.payer, years.calendar_year
            order by {{ latest_enrollment_first(traits) }}
        ) as recency
    from {{ ref('stg_eligibility') }} as eligibility
    cross join {{ ref('int_calendar') }} as calendar
    inner join {{ ref('int_years') }} as years
        on
            years.calendar_year between year(eligibility.enrollment_start_date)
            and coalesce(year(eligibility.enrollment_end_date), 9999)
    semi join {{ ref('part_d_adherence') }} as measured
        on eligibility.person_id = measured.person_id and years.calendar_year = measured.measurement_year
    where eligibility.rejection_reason is null and eligibility.enrollment_start_date <= calendar.as_of_date
),

members as (
    select
        {{ columns_of('measured', ['payer', 'measure', 'measurement_year', 'is_adherent']) }},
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
        substr(cast(measured.index_date as string), 1, 7) as index_month
    from {{ ref('part_d_adherence') }} as measured
    inner join {{ ref('int_persons') }} as persons on measured.person_id = persons.person_id
    left join described
        on {{ same_keys('measured', 'described', ['person_id', 'payer', 'measurement_year']) }} and described.recency = 1
    where measured.exclusion_reason is null
),

counted as (
    {% for dimension in ['payer', 'plan', 'age_band', 'sex', 'dual_status', 'index_month'] %}
        select
            payer,
            measure,
            measurement_year,
            '{{ dimension }}' as dimension,
            coalesce({{ dimension }}, 'unknown') as category,
            count(*) as denominator,
            count(case when is_adherent then 1 end) as numerator
        from members
        group by payer, measure, measurement_year, coalesce({{ dimension }}, 'unknown')
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    payer,
    measure,
    measurement_year,
    dimension,
    category,
    denominator,
    numerator,
    {{ rate_with_interval('numerator', 'denominator') }}
from counted
