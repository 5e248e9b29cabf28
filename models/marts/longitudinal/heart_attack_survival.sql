{{ config(post_hook="{{ adherence.check_heart_attack_classes() }}") }}
-- depends_on: {{ ref('int_drug_classes') }}

{% set rules = setting('heart_attack') %}

with discharges as (
    select
        person_key,
        min(admission_day) as admission_day,
        min(discharge_day) as discharge_day,
        min(discharge_day) + {{ rules.landmark_day | int }} as landmark_day
    from ({{ discharges_with('heart_attack') }}) as stays
    where has_ended
    group by person_key
),

hospital_deaths as (
    {{ hospital_deaths() }}
),

cohort as (
    select
        discharges.*,
        persons.person_id,
        persons.birth_date,
        least(persons.death_day, hospital_deaths.death_day) as death_day,
        least(spans.end_day, calendar.as_of_day, persons.death_day, hospital_deaths.death_day) as end_day,
        calendar.as_of_day
    from discharges
    inner join {{ ref('int_persons') }} as persons on discharges.person_key = persons.person_key
    inner join {{ ref('int_enrollment_spans') }} as spans
        on discharges.person_key = spans.person_key and discharges.landmark_day between spans.start_day and spans.end_day
    left join hospital_deaths on discharges.person_key = hospital_deaths.person_key
    cross join {{ ref('int_calendar') }} as calendar
    inner join ({{ fills_begin() }}) as fills on discharges.discharge_day >= fills.begin_day
    where
        discharges.landmark_day <= calendar.as_of_day
        and discharges.landmark_day < least(persons.death_day, hospital_deaths.death_day, {{ open_end_day() }})
        -- Without these, nearly everyone would seem to survive, or to go untreated.
        and {{ ('death_date' in input_columns('eligibility') and has_input('pharmacy_claim')) | lower }}
),

-- Nothing after the landmark may decide the group.
fills as (
    select fills.person_key, ingredients.drug_key, fills.fill_day, fills.days_supply
    from {{ ref('int_fills') }} as fills
    inner join cohort
        on
            fills.person_key = cohort.person_key
            and fills.fill_day between cohort.admission_day - {{ setting('lookback_days') | int }} and cohort.landmark_day
    inner join {{ ref('int_product_ingredients') }} as ingredients on fills.product_key = ingredients.product_key
    where ingredients.class_key is not null and ingredients.drug_class in (
        {% for name in rules.drug_classes %}
            {{ text_literal(name) }}{{ ',' if not loop.last }}
        {% endfor %}
    )
),

supplied as (
    select person_key, max(end_day) as supplied_until_day
    from ({{ supply_runs('fills', ['person_key', 'drug_key']) }}) as runs
    group by person_key
)

select
    cohort.person_id,
    {{ to_date('cohort.admission_day') }} as admission_date,
    {{ to_date('cohort.discharge_day') }} as discharge_date,
    {{ to_date('cohort.landmark_day') }} as landmark_date,
    case
        when supplied.supplied_until_day >= cohort.landmark_day then 'continuing'
        when supplied.supplied_until_day >= cohort.discharge_day then 'stopped'
        else 'untreated'
    end as medication,
    {{ age_on('cohort.birth_date', to_date('cohort.landmark_day')) }} as age,
    case when demographics.gender in ('female', 'male') then demographics.gender = 'female' end as is_female,
    cast(cohort.end_day - cohort.landmark_day as int) as days_followed,
    coalesce(cohort.death_day = cohort.end_day, false) as has_died,
    {{ observation_end_reason('cohort.end_day', 'cohort.death_day', 'cohort.as_of_day') }} as end_reason
from cohort
inner join {{ ref('int_demographics') }} as demographics on cohort.person_key = demographics.person_key
left join supplied on cohort.person_key = supplied.person_key
