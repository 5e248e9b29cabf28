-- The numbers that define each cohort.
{% set numbers = [
    'washout_days', 'enrolled_before_days', 'minimum_age', 'maximum_age', 'baseline_days', 'followup_days', 'landmark_days',
] %}
{% set types = {'cohort_key': 'int', 'cohort': 'string', 'index_kind': 'string', 'first_date': 'date', 'last_date': 'date'} %}
{% do types.update(dict.fromkeys(numbers, 'int')) %}
{% set rows = [] %}
{% for cohort in cohort_definitions() %}
    {% set kind = 'table' if cohort.index.table else 'first_fill' if cohort.index.first_fill else 'discharge' %}
    {% set row = [cohort.key, cohort.name, kind, cohort.index['from'], cohort.index.to] %}
    {% for name in numbers %}
        {% do row.append(cohort[name]) %}
    {% endfor %}
    {% do rows.append(row) %}
{% endfor %}

with definitions as (
    {{ literal_rows(types, rows) }}
),

reaches as (
    select
        coalesce(min(case when input = 'pharmacy_claim' then first_day end), -{{ open_end_day() }}) as drug_first_day,
        min(case when input = 'medical_claim' then first_day end) as medical_first_day,
        max(case when input = 'medical_claim' then last_day end) as medical_last_day
    from ({{ claim_reaches() }}) as inputs
)

select
    {{ columns_of('definitions', ['cohort_key', 'cohort', 'index_kind'] + numbers) }},
    coalesce({{ to_day('definitions.first_date') }}, -{{ open_end_day() }}) as first_day,
    least({{ to_day('definitions.last_date') }}, calendar.as_of_day) as last_day,
    calendar.as_of_day,
    -- Before the claims begin, everyone would pass a washout.
    case
        when definitions.washout_days = 0 or definitions.index_kind = 'table' then -{{ open_end_day() }}
        when definitions.index_kind = 'first_fill' then reaches.drug_first_day + definitions.washout_days
        else reaches.medical_first_day + definitions.washout_days
    end as earliest_index_day,
    reaches.drug_first_day,
    reaches.medical_first_day,
    reaches.medical_last_day
from definitions
cross join reaches
cross join {{ ref('int_calendar') }} as calendar
