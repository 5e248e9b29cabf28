-- The medical lines that a replacement, a void or a refund may touch, which are those of its claim or of its day, each with its bill.
-- A bill is one sending of a claim, and is known by the row_key of its first line.
{% set day_key = row_hash(['person_id', 'claim_start_date']) %}
{% set claim = 'person_id, claim_key, case when claim_key is null then ' ~ row_hash(['claim_start_date', 'biller']) ~ ' end' %}

with corrections as (
    select person_id, claim_start_date, claim_id, original_claim_id
    from {{ usable_medical_lines() }} as lines
    where
        {{ supplies('medical_claim', ['claim_status', 'bill_type_code', 'original_claim_id', 'paid_amount', 'allowed_amount']) }}
        and claim_status != 'denied'
        and (claim_status in ('reversal', 'replacement') or {{ line_cost() }} < 0 or {{ claim_key('original_claim_id') }} is not null)
),

touched as (
    select {{ each_of([day_key, rough_claim_key('claim_id'), rough_claim_key('original_claim_id')]) }} as touched_key
    from corrections
),

lines as (
    select
        {{ sent_from('lines') }},
        person_id,
        {{ claim_key('claim_id') }} as claim_key,
        {{ claim_key('original_claim_id') }} as original_key,
        case when claim_status in ('reversal', 'replacement') then claim_status else 'paid' end as status,
        substr(bill_type_code, 3, 1) = '8' as is_void_bill,
        claim_start_date,
        concat_ws('|', facility_npi, coalesce(nullif(left(bill_type_code, 2), ''), rendering_npi, hcpcs_code)) as biller,
        {{ line_number() }} as line_number,
        coalesce({{ line_number() }}, cast({{ line_details() }} as string)) as line_key,
        concat_ws('|', hcpcs_code, revenue_center_code, diagnosis_code_1) as codes,
        lower(payer) as payer,
        {{ line_cost() }} as cost
    from {{ usable_medical_lines(people='corrections') }} as lines
    where
        claim_status != 'denied'
        and (
            {{ day_key }} in (select touched.touched_key from touched)
            or claim_id is not null and {{ rough_claim_key('claim_id') }} in (select touched.touched_key from touched)
        )
),

filed as (
    select
        *,
        min(row_key) over (partition by {{ claim }}, status, source_file) as file_start,
        case when line_number is null then date_trunc('day', processed_at) else processed_at end as sent_at
    from lines
),

sendings as (
    select
        *,
        case
            -- The lines of one replacement may be spread over files. The next one starts again from line 1.
            when status = 'replacement' then greatest(1, count(case when coalesce(line_number, '1') = '1' then 1 end) over (
                partition by {{ claim }}, status order by sent_at nulls first, file_start
            ))
            -- A line that comes again in one file belongs to a second sending, as in a rebill.
            else row_number() over (
                partition by {{ claim }}, status, file_start, cast(processed_at as date), line_key
                order by coalesce(cost < 0, false), row_key
            )
        end as sending,
        case when status != 'replacement' then {{ row_hash(['file_start', 'cast(processed_at as date)']) }} end as batch_key
    from filed
)

select *, min(row_key) over (partition by {{ claim }}, status, batch_key, sending) as bill_key
from sendings
