{{ config(post_hook="{{ adherence.check_statuses('medical_claim') }}") }}

{% set start, end = to_day('claim_start_date'), to_day('claim_end_date') %}
{% set admission, discharge = to_day('admission_date'), to_day('discharge_date') %}

with given as (
    {{ input('medical_claim') }}
),

-- A mistyped year would turn a short stay into one of a year or more, and hide every gap in that time.
-- Placeholders such as 1900-01-01 and 9999-12-31 stand for no date.
ended as (
    select
        *,
        {{ status_meaning() }} as meaning,
        coalesce(
            {{ looks_like_year_slip('claim_start_date', 'claim_end_date') }}
            or {{ end }} - {{ discharge }} >= {{ about_a_year() }} and discharge_date >= claim_start_date,
            false
        ) as has_slipped_end
    from given
),

dated as (
    select
        *,
        case
            when has_slipped_end or claim_end_date is null or claim_end_date < claim_start_date then claim_start_date
            else claim_end_date
        end as end_date,
        -- A bill with a range of its own is never a year from its admission or discharge.
        case
            when claim_end_date >= claim_start_date and not has_slipped_end
                then {{ start }} - {{ admission }} >= {{ about_a_year() }} or {{ admission }} - {{ end }} >= {{ about_a_year() }}
            else {{ looks_like_year_slip('admission_date', 'claim_start_date') }} or {{ admission }} - {{ start }} >= {{ about_a_year() }}
        end as has_slipped_admission,
        case
            when {{ start }} - {{ discharge }} >= {{ about_a_year() }} then true
            when claim_end_date >= claim_start_date and not has_slipped_end then {{ discharge }} - {{ end }} >= {{ about_a_year() }}
            else {{ looks_like_year_slip('claim_start_date', 'discharge_date') }}
        end as has_slipped_discharge,
        upper({{ without_leading_zeros('bill_type_code') }}) as bill_type
    from ended
),

-- The third digit of a bill type is 7 on a replacement and 8 on a void.
classed as (
    select
        *,
        case
            when meaning is null or meaning = 'denied' then 'denied'
            when substr(bill_type, 3, 1) = '8' or meaning = 'reversed' and claim_start_date is null then 'reversal'
            when substr(bill_type, 3, 1) = '7' and meaning = 'paid' then 'replacement'
            else meaning
        end as status
    from dated
)

select
    row_key,
    source_file,
    row_number,
    file_series,
    person_id,
    claim_id,
    original_claim_id,
    claim_line_number,
    status as claim_status,
    case when meaning is null then classed.claim_status end as unknown_status,
    processed_at,
    payer,
    lower(claim_type) as claim_type,
    claim_start_date,
    end_date as claim_end_date,
    case
        when not {{ is_plausible('admission_date') }} then null
        when has_slipped_admission then claim_start_date
        else admission_date
    end as admission_date,
    case when {{ is_plausible('discharge_date') }} and not has_slipped_discharge then discharge_date end as discharge_date,
    coalesce(
        has_slipped_end and {{ is_plausible('claim_end_date') }}
        or has_slipped_discharge and {{ is_plausible('discharge_date') }}
        -- The later bills of a long stay rightly repeat its admission.
        or has_slipped_admission and {{ is_plausible('admission_date') }} and coalesce(substr(bill_type, 3, 1), '1') not in ('3', '4'),
        false
    ) as has_year_slip,
    {{ zero_pad('discharge_disposition_code', 2) }} as discharge_disposition_code,
    bill_type as bill_type_code,
    {{ zero_pad('revenue_center_code', 4) }} as revenue_center_code,
    {{ zero_pad('place_of_service_code', 2) }} as place_of_service_code,
    {{ zero_pad('upper(hcpcs_code)', 5) }} as hcpcs_code,
    rendering_npi,
    facility_npi,
    paid_amount,
    allowed_amount,
    diagnosis_code_type,
    {% for position in range(1, 26) %}
        diagnosis_code_{{ position }},
    {% endfor %}
    row_problem,
    case
        when row_problem is not null then row_problem
        when person_id is null then 'person_id is missing'
        when claim_start_date >= date '1900-01-02' then null
        when status = 'denied' then null
        -- A void needs only enough to find the claim it cancels.
        when status = 'reversal' and coalesce(claim_id, original_claim_id) is not null then null
        when claim_start_date is null then 'claim_start_date is missing'
        else 'claim_start_date is before 1900'
    end as rejection_reason
from classed
