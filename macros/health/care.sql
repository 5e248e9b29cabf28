{# The first_day and last_day that each input of claims reaches: from its first to its last month with a tenth of its
   usual volume. With under 100 rows a month, or under three such months, an empty month says nothing, and it reaches
   everywhere. #}
{% macro claim_reaches() %}
    with months as (
        select
            input,
            last_day({{ to_date('claim_day') }}) as month_end,
            min(claim_day) as first_day,
            max(claim_day) as last_day,
            cast(sum(claim_rows) as double) as claim_rows
        from {{ ref('int_claim_days') }}
        where claim_day <= (select calendar.as_of_day from {{ ref('int_calendar') }} as calendar)
        group by input, last_day({{ to_date('claim_day') }})
    ),

    compared as (
        select
            *,
            sum(claim_rows * claim_rows) over (partition by input) / sum(claim_rows) over (partition by input) as usual_rows
        from months
    ),

    busy as (
        select
            input,
            count(*) >= 3 and max(usual_rows) >= 100 as is_steady,
            min(first_day) as first_day,
            max(last_day) as last_day,
            min({{ to_day('month_end') }} - day(month_end) + 1) as month_start_day,
            max({{ to_day('month_end') }}) as month_end_day
        from compared
        where claim_rows >= 0.1 * usual_rows
        group by input
    )

    -- A quiet week at the edge of a month is a holiday, and not the edge of the extract.
    select
        input,
        case
            when not is_steady then -{{ open_end_day() }} when first_day <= month_start_day + 7 then month_start_day else first_day
        end as first_day,
        case
            when not is_steady then {{ open_end_day() }} when last_day >= month_end_day - 7 then month_end_day else last_day
        end as last_day
    from busy
{% endmacro %}


{# One row for each person, day and clinician seen in an office. #}
{% macro office_visits() %}
    select distinct person_key, start_day, rendering_npi
    from {{ ref('int_medical_lines') }}
    where
        rendering_npi is not null
        and coalesce({{ line_cost() }}, 0) >= 0
        and (
            {{ has_service_code('office_visit', ['hcpcs', 'revenue_center', 'bill_type']) }}
            or hcpcs_code is null and {{ has_service_code('office_visit', ['place_of_service']) }}
        )
{% endmacro %}


{# Hospital stays whose principal diagnosis is in one of `sets`: value_set, person_key, admission_day, discharge_day
   and has_ended, which is false if the last bill has status 30, still a patient.
   Transfers and skilled nursing extend the stay: until it ends, no pharmacy claim shows what is taken. #}
{% macro discharges_with(sets) %}
    select
        diagnosed.value_set,
        claims.person_key,
        min(claims.start_day) as admission_day,
        stays.end_day as discharge_day,
        coalesce(bool_or(last_bills.discharge_disposition_code != '30'), true) as has_ended
    from {{ ref('int_stay_claims') }} as claims
    inner join ({{ lines_matching(sets, on='principal_diagnosis', columns=['claim_id']) }}) as diagnosed
        on
            claims.person_key = diagnosed.person_key
            and coalesce(claims.claim_id, '') = coalesce(diagnosed.claim_id, '')
            and diagnosed.start_day <= claims.end_day
            and (claims.claim_id is not null or diagnosed.start_day >= claims.start_day)
    inner join {{ ref('int_stay_days') }} as stays
        on claims.person_key = stays.person_key and claims.start_day between stays.start_day and stays.end_day
    left join {{ ref('int_stay_claims') }} as last_bills on {{ same_keys('stays', 'last_bills', ['person_key', 'end_day']) }}
    where claims.stay_type = 'inpatient'
    group by diagnosed.value_set, claims.person_key, stays.end_day
{% endmacro %}


{# A bill can show a death that eligibility has missed. #}
{% macro hospital_deaths() %}
    select person_key, min(end_day) as death_day
    from {{ ref('int_stay_claims') }}
    where {{ is_death_status('discharge_disposition_code') }}
    group by person_key
{% endmacro %}
