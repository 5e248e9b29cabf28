/*
input: eligibility
columns: [person_id, observation_period_start_date, observation_period_end_date]
uses:
  person: [person_id, gender_concept_id, year_of_birth, month_of_birth, day_of_birth, race_concept_id]
  death: [person_id, death_date, death_type_concept_id]
  payer_plan_period:
    [person_id, payer_plan_period_start_date, payer_plan_period_end_date, payer_source_value, plan_source_value]
*/
{% from '_columns.sql' import left_out with context %}
{% set has_payer = 'person_id in (select person_id from payer_plan_period)' if 'payer_plan_period' in has else 'false' %}

with spans as (
    select
        source_file,
        row_number,
        {{ left_out({'an observation period beside payer periods': has_payer}) }},
        person_id,
        observation_period_start_date as enrollment_start_date,
        observation_period_end_date as enrollment_end_date
    from source
    {% if 'payer_plan_period' in has %}
        union all by name
        select
            source_file,
            row_number,
            row_problem,
            person_id,
            payer_plan_period_start_date as enrollment_start_date,
            payer_plan_period_end_date as enrollment_end_date,
            payer_source_value as payer,
            plan_source_value as plan
        from payer_plan_period
    {% endif %}
)

select *
from spans
{% if 'person' in has %}
    left join (
        select
            person_id,
            min(printf(
                '%s-%s-%s', year_of_birth, lpad(coalesce(month_of_birth, '7'), 2, '0'), lpad(coalesce(day_of_birth, '1'), 2, '0')
            )) as birth_date,
            min(case gender_concept_id when '8507' then 'male' when '8532' then 'female' end) as gender,
            min(case race_concept_id
                when '8527' then 'white'
                when '8516' then 'black'
                when '8515' then 'asian'
                when '8657' then 'american indian or alaska native'
                when '8557' then 'native hawaiian or other pacific islander'
            end) as race
        from person
        group by person_id
    ) using (person_id)
{% endif %}
{% if 'death' in has %}
    left join (
        select person_id, min(death_date) as death_date, count(death_date) = 0 as death_flag from death group by person_id
    ) using (person_id)
{% endif %}
