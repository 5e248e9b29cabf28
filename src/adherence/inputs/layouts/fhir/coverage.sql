/*
input: eligibility
columns: [coverage_patient, coverage_status, coverage_kind]
uses:
  patients: [fhir_patient, born_on]
  links: [fhir_replaced_patient, fhir_current_patient]
  deletions: [fhir_deleted_type, fhir_deleted_id]
*/
{% from '_columns.sql' import left_out with context %}
{% from '_medicare.sql' import demographics, plan_type with context %}
{% from 'fhir/_deletions.sql' import is_deleted with context %}

{# The first day of a month, or of this month of a year. It is null for a whole date. #}
{% macro first_day_of(written, month='01') -%}
    try_cast(case length({{ written }}) when 4 then {{ written }} || '-{{ month }}-01' when 7 then {{ written }} || '-01' end as date)
{%- endmacro %}

with people as (
    {% if 'patients' in has %}
        select
            fhir_patient, patient_updated, born_on, died_on, is_deceased, sex, race_name, region, postal_code,
            {{ demographics('null', 'race_code', 'region') }}
        from patients
        qualify row_number() over (partition by fhir_patient order by try_cast(patient_updated as timestamptz) desc nulls last, row_key desc) = 1
    {% else %}
        select {% for name in 'fhir_patient patient_updated born_on died_on is_deceased sex race_name region postal_code race state'.split() %}null::varchar as {{ name }}, {% endfor %}
    {% endif %}
),

-- Cover may still refer to a patient who was replaced, while only the new one is marked as dead.
deaths as (
    select dead_patient, min(died_on) as died_on, max(is_deceased) as is_deceased
    from (
        select fhir_patient as dead_patient, died_on, is_deceased from people
        {% if 'links' in has %}
            union all
            select fhir_replaced_patient, died_on, is_deceased from links inner join people on fhir_current_patient = fhir_patient
        {% endif %}
    )
    group by dead_patient
),

-- A period's end may be a year or a month, and then takes in all of it.
-- A deleted patient takes their cover with them, unless they were merged into another.
dated as (
    select
        source.* replace (
            coalesce({{ first_day_of('started_on') }}::varchar, started_on) as started_on,
            coalesce(last_day({{ first_day_of('ended_on', '12') }})::varchar, ended_on) as ended_on
        ),
        {{ is_deleted('Coverage', 'coverage_id', 'coverage_updated') }}
        or {{ is_deleted('Patient', 'coverage_patient', 'patient_updated') }}
        {% if 'links' in has %}and not exists (from links where fhir_replaced_patient = coverage_patient){% endif %} as is_deleted
    from source
    left join people on coverage_patient = people.fhir_patient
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
        bool_or(month is not null and not is_deleted) over (partition by coverage_patient) as has_months
    from dated
),

entitlements as (
    select coverage_patient, min(started_on[:7]) as entitled_from, max(coalesce(ended_on, '9999')) as entitled_to
    from versions
    where coverage_kind in ('part a', 'part b') and not is_outdated and not is_deleted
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
            'deleted by the server': 'is_deleted',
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
    coalesce({{ first_day_of('born_on', '07') }}::varchar, born_on) as birth_date,
    -- A year alone is too rough to end enrollment on.
    case length(died_on) when 4 then null else coalesce(last_day({{ first_day_of('died_on') }})::varchar, died_on) end as death_date,
    if(length(died_on) in (4, 7), 'true', is_deceased) as death_flag,
    nullif(sex, 'unknown') as gender,
    coalesce(people.race, lower(race_name)) as race,
    coalesce(people.state, region) as state,
    postal_code[:5] as zip_code
from spans
left join (select * exclude (died_on, is_deceased) from people) as people on coverage_patient = people.fhir_patient
left join deaths on coverage_patient = dead_patient
