{{ config(post_hook="{{ adherence.check_statuses('pharmacy_claim') }}") }}

-- A year's supply with a few weeks to spare.
{% set longest_supply = 400 %}

with given as (
    {{ input('pharmacy_claim') }}
),

interpreted as (
    select
        *,
        {{ status_meaning() }} as meaning,
        coalesce(reversal_flag or days_supply < 0 or quantity < 0, false) as is_negative,
        -- The plan's share alone may be negative on a real fill, where the copayment is more than the drug costs.
        coalesce(allowed_amount < 0, false) or coalesce(paid_amount, 0) + coalesce(copayment_amount, 0) < 0 as is_paid_back,
        -- The margin keeps 21 / 0.7 at 30 days.
        ceil(coalesce(
            nullif(abs(days_supply), 0), case when units_per_day > 0 then abs(quantity) / units_per_day end, days_supply
        ) * (1 - 1e-9)) as supply
    from given
),

classed as (
    select
        *,
        case
            when meaning = 'denied' then 'denied'
            when is_negative or is_paid_back then 'reversal'
            when meaning = 'replacement' and supply = 0 and coalesce(quantity, 0) = 0 then 'reversal'
            -- With nothing but an id, a void row can only be news about the claim of that id.
            when meaning = 'reversed' and (dispensing_date is null or coalesce(ndc_code, rxnorm_code, drug_name) is null)
                then 'reversal'
            else coalesce(meaning, 'denied')
        end as status
    from interpreted
)

select
    row_key,
    source_file,
    row_number,
    file_series,
    person_id,
    dispensing_date,
    case when supply between 1 and {{ longest_supply }} then cast(supply as int) end as days_supply,
    ndc_code,
    rxnorm_code,
    drug_name,
    claim_id,
    original_claim_id,
    claim_line_number,
    status as claim_status,
    case when meaning is null then classed.claim_status end as unknown_status,
    status = 'reversal' as is_reversal,
    is_paid_back and not is_negative and meaning in ('paid', 'replacement') as is_refund,
    processed_at,
    payer,
    quantity,
    daily_dose,
    prescribing_provider_npi,
    dispensing_provider_npi,
    paid_amount,
    allowed_amount,
    copayment_amount,
    row_problem,
    case
        when row_problem is not null then row_problem
        when person_id is null then 'person_id is missing'
        -- Nearly every row is complete, and is spared the work of finding its status.
        when
            classed.days_supply between 1 and {{ longest_supply }} and dispensing_date >= date '1900-01-02'
            and coalesce(ndc_code, rxnorm_code, drug_name) is not null
            then null
        when status = 'denied' then null
        -- A reversal needs only enough to find the fill it cancels.
        when status = 'reversal' and coalesce(claim_id, original_claim_id) is not null then null
        when dispensing_date is null then 'dispensing_date is missing'
        when dispensing_date < date '1900-01-02' then 'dispensing_date is before 1900'
        when coalesce(ndc_code, rxnorm_code, drug_name) is null then 'ndc_code, rxnorm_code and drug_name are missing'
        when status in ('reversal', 'reversed') then null
        when supply is null then 'days_supply is missing'
        when supply = 0 then 'days_supply is 0'
        when supply > {{ longest_supply }} then 'days_supply is over {{ longest_supply }}'
    end as rejection_reason
from classed
