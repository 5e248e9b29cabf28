{{ config(materialized='view') }}

-- Unbroken medical cover with any payer. Where eligibility does not tell the two apart, it is the drug cover.
-- depends_on: {{ ref('int_eligibility') }}, {{ ref('int_enrollment_spans') }}
{% if supplies('eligibility', ['drug_coverage', 'medical_coverage']) %}
    with covered as (
        select person_key, start_day, end_day from {{ ref('int_eligibility') }}
        where medical_coverage
    )

    {{ merge_intervals('covered', ['person_key']) }}
{% else %}
    select person_key, start_day, end_day from {{ ref('int_enrollment_spans') }}
{% endif %}
