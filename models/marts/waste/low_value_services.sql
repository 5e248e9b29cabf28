{% set event = ['person_key', 'measure', 'start_day'] %}

with lines as (
    select * from {{ ref('int_low_value_lines') }}
),

-- Facility and professional bills of one day are one service. A refund alone is none.
events as (
    select
        {{ event | join(', ') }},
        period_start_day,
        min(hcpcs_code) as hcpcs_code,
        min(rendering_npi) as rendering_npi,
        {{ money_totals() }}
    from lines
    group by {{ event | join(', ') }}, period_start_day
    having max(coalesce(allowed_amount, paid_amount, 0)) >= 0
),

rules as (
    select
        measure,
        needs_diagnosis as code_list,
        case when needed_within_days is not null then 0 end as fewest_days_before,
        needed_within_days as most_days_before,
        false as is_excuse
    from {{ ref('low_value_measures') }}
    where needs_diagnosis is not null
    union all
    select measure, code_list, fewest_days_before, most_days_before, true as is_excuse
    from {{ ref('low_value_excuses') }}
),

spellings as (
    select distinct
        spellings.written_code,
        cast(substr(codes.code_system, 4) as int) as icd_version,
        codes.code_list
    from {{ ref('int_diagnosis_codes') }} as spellings
    inner join {{ ref('low_value_codes') }} as codes
        on
            left(spellings.code, length(codes.first_code)) between codes.first_code and codes.last_code
            and length(spellings.code) >= length(codes.first_code)
    where codes.code_system in ('icd9', 'icd10')
),

own_lines as (
    select {{ columns_of('own', diagnosed_columns() + ['claim_id']) }}
    from {{ ref('int_medical_lines') }} as own
    semi join events on own.person_key = events.person_key
),

diagnoses as (
    select diagnoses.row_key, diagnoses.person_key, diagnoses.start_day, spellings.code_list
    from ({{ diagnoses_on('own_lines') }}) as diagnoses
    inner join spellings on {{ same_keys('diagnoses', 'spellings', ['written_code', 'icd_version']) }}
),

claim_lines as (
    select {{ event | join(', ') }}, row_key from lines
    union distinct
    select {{ columns_of('claims', event) }}, others.row_key
    from (select distinct {{ event | join(', ') }}, claim_id from lines) as claims
    inner join own_lines as others on {{ same_keys('claims', 'others', ['person_key', 'claim_id']) }}
),

evidence as (
    select {{ columns_of('claim_lines', event) }}, rules.code_list, rules.is_excuse
    from claim_lines
    inner join diagnoses on claim_lines.row_key = diagnoses.row_key
    inner join rules on claim_lines.measure = rules.measure and diagnoses.code_list = rules.code_list
    where coalesce(rules.fewest_days_before, 0) = 0
    union all
    select {{ columns_of('events', event) }}, rules.code_list, rules.is_excuse
    from events
    inner join rules on events.measure = rules.measure and rules.most_days_before is not null
    inner join (select distinct person_key, start_day, code_list from diagnoses) as history
        on events.person_key = history.person_key and rules.code_list = history.code_list
    where events.start_day - history.start_day between rules.fewest_days_before and rules.most_days_before
),

verdicts as (
    select
        {{ event | join(', ') }},
        bool_or(not is_excuse) as has_diagnosis,
        min(case when is_excuse then code_list end) as excused_by
    from evidence
    group by {{ event | join(', ') }}
)

select
    persons.person_id,
    {{ to_date('events.period_start_day') }} as period_start,
    events.measure,
    {{ to_date('events.start_day') }} as service_date,
    verdicts.excused_by is null as is_narrow,
    verdicts.excused_by,
    {{ columns_of('events', ['hcpcs_code', 'rendering_npi'] + money_columns()) }}
from events
inner join {{ ref('low_value_measures') }} as measures on events.measure = measures.measure
inner join {{ ref('int_persons') }} as persons on events.person_key = persons.person_key
left join verdicts on {{ same_keys('events', 'verdicts', event) }}
where measures.needs_diagnosis is null or verdicts.has_diagnosis
