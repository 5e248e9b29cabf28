/*
input: eligibility
columns: [coverage_patient, coverage_status, coverage_kind]
uses: {patients: [fhir_patient, born_on]}
*/
{% from '_columns.sql' import left_out with context %}
{% from '_medicare.sql' import demographics, plan_type with context %}

{# The first day of a month, or of this month of a year. It is null for a whole date. #}
{% macro first_day_of(written, month='01') -%}
    try_cast(case length({{ written }}) when 4 then {{ written }} || '-{{ month }}-01' when 7 then {{ written }} || '-01' end as date)
{%- endmacro %}

with people as (
    {% if 'patients' in has %}
        select fhir_patient, born_on, died_on, sex, race_name, region, postal_code, {{ demographics('null', 'race_code', 'region') }}
        from patients
        qualify row_number() over (partition by fhir_patient order by try_cast(patient_updated as timestamptz) desc nulls last, row_key desc) = 1
    {% else %}
        select {% for name in 'fhir_patient born_on died_on sex race_name region postal_code race state'.split() %}null::varchar as {{ name }}, {% endfor %}
    {% endif %}
),

-- A period's end may be a year or a month, and then takes in all of it.
dated as (
    select * replace (
        coalesce({{ first_day_of('started_on') }}::varchar, started_on) as started_on,
        coalesce(last_day({{ first_day_of('ended_on', '12') }})::varchar, ended_on) as ended_on
    )
    from source
),

-- A later version corrects an earlier one, unless it starts after that has ended, as a renewal does.
versions as (
    select
        *,
        min(if(coverage_status = 'entered-in-error', '', coalesce(started_on, ''))) over (
            partition by coverage_patient, coverage_id, month
            order by try_cast(coverage_updated as timestamptz) desc nulls last
            range between unbounded preceding and current row exclude group
        ) as corrected_from,
        coalesce(coverage_id is not null and corrected_from <= coalesce(ended_on, '9999'), false) as is_outdated,
        bool_or(month is not null) over (partition by coverage_patient) as has_months
    from dated
),

entitlements as (
    select coverage_patient, min(started_on[:7]) as entitled_from, max(coalesce(ended_on, '9999')) as entitled_to
    from versions
    where coverage_kind in ('part a', 'part b') and not is_outdated
    group by coverage_patient
),

-- Part D's months speak for all the parts of Medicare, so that no day has two payers.
covered as (
    select
        * exclude (row_key, row_problem, contract),
        -- A contract has five characters. One character, such as N or 0, says why there is none.
        if(length(contract) > 1, contract, null) as payer_contract,
        case
            when month is not null then payer_contract is not null
            else coalesce(coverage_kind not in ('part a', 'part b', 'part c'), true)
        end as drug_coverage,
        case
            when month is null then not coalesce(regexp_matches(coverage_kind, 'drugpol|part d'), false)
            else drug_coverage or coalesce(month between entitled_from and entitled_to, false)
        end as medical_coverage,
        {{ left_out({
            'a version before the latest': 'is_outdated',
            'a draft, or entered in error': "coverage_status in ('draft', 'entered-in-error')",
            'dental or vision cover': "regexp_matches(coverage_kind, 'dental|dentprg|vispol|vision')",
            'a part of Medicare whose months come with Part D': "has_months and month is null and coverage_kind like 'part _'",
            'a part of Medicare without dates': "month is null and started_on is null and coverage_kind like 'part _'",
            'cancelled without an end date': "month is null and coverage_status = 'cancelled' and ended_on is null",
            'months with no cover': 'not (drug_coverage or medical_coverage)',
        }, 'versions.row_problem') }}
    from versions
    left join entitlements using (coverage_patient)
),

-- One row for each unbroken run of months with the same cover.
spans as (
    select
        * exclude (month),
        min(month)::varchar as first_day,
        last_day(max(month))::varchar as last_day
    from (
        select
            * replace (try_cast(month as date) as month),
            date_diff('month', date '1900-01-01', try_cast(month as date)) - row_number() over (
                partition by
                    source_file, row_number, coverage_patient, payer_contract, plan_name, medical_coverage, cost_share_group,
                    dual_status, medicare_status, row_problem
                order by month
            ) as run
        from covered
    )
    group by all
)

select
    source_file,
    row_number,
    row_problem,
    coverage_patient as person_id,
    coalesce(first_day, started_on) as enrollment_start_date,
    coalesce(last_day, ended_on) as enrollment_end_date,
    coalesce(payer_contract, payor) as payer,
    plan_name as plan,
    {{ plan_type('payer_contract') }} as plan_type,
    drug_coverage,
    medical_coverage,
    try_cast(cost_share_group as int) between 1 and 8 as lis_flag,
    dual_status as dual_status_code,
    medicare_status as medicare_status_code,
    born_on as birth_date,
    died_on as death_date,
    nullif(sex, 'unknown') as gender,
    coalesce(people.race, lower(race_name)) as race,
    coalesce(people.state, region) as state,
    postal_code[:5] as zip_code
from spans
left join people on coverage_patient = people.fhir_patient
