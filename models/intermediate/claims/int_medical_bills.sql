{{ config(post_hook="{{ adherence.check_entries('medical_claim') }}") }}

-- The bills of int_medical_corrections as entries of the ledger, since a replacement or a void acts on a whole claim.
with bills as (
    select
        bill_key as row_key,
        person_id,
        claim_key,
        {% for column in ['source_file', 'row_number', 'file_series'] %}
            min_by({{ column }}, row_key) as {{ column }},
        {% endfor %}
        max(processed_at) as processed_at,
        nullif(max(original_key), claim_key) as original_key,
        -- A bill that only takes money back is a reversal, whatever it is called.
        case when max(cost) <= 0 and min(cost) < 0 then 'reversal' else status end as status,
        coalesce(bool_or(is_void_bill), false) as is_void_bill,
        {{ to_day('min(claim_start_date)') }} as claim_day,
        nullif(min(biller), '') as biller,
        min(codes) as codes,
        max(payer) as payer,
        count(*) as lines,
        {{ total_money('cost') }} as cost
    from {{ ref('int_medical_corrections') }}
    group by bill_key, person_id, claim_key, status
),

mirrored as (
    select
        *,
        bool_or(status != 'reversal' and cost >= 0) over (partition by person_id, claim_day, biller, abs(cost))
        or claim_key is not null and bool_or(status != 'reversal' and cost >= 0) over (partition by person_id, claim_key, abs(cost))
            as has_mirror
    from bills
)

select
    {{ columns_of('bills', ['row_key', 'source_file', 'row_number', 'file_series', 'processed_at', 'status']) }},
    persons.person_key,
    -- A void bill ends its claim however often that was sent, as a reversal under an id of its own does.
    case when bills.is_void_bill then {{ row_hash(['bills.claim_key', 'bills.status']) }} else bills.claim_key end as claim_key,
    case
        when bills.is_void_bill and bool_or(bills.status != 'reversal') over (partition by bills.person_id, bills.claim_key)
            then coalesce(bills.original_key, bills.claim_key)
        else bills.original_key
    end as original_key,
    false as is_id_reused,
    1 as line_key,
    1 as part_key,
    bills.claim_day,
    6 as reach_days,
    coalesce(bills.biller, case when bills.claim_day is not null then '' end) as kind_key,
    coalesce(bills.biller, '') as item_key,
    1 as coding,
    case when bills.status != 'reversal' then bills.cost when bills.has_mirror then abs(bills.cost) end as size,
    {{ row_hash(['bills.codes', 'bills.lines']) }} as detail_key,
    bills.lines as quantity,
    bills.codes as variant,
    bills.biller as provider,
    bills.payer
from mirrored as bills
inner join {{ ref('int_person_keys') }} as persons on bills.person_id = persons.person_id
-- Money taken back on part of a claim is left to its lines.
where not (bills.status = 'reversal' and coalesce(bills.cost < 0, false) and bills.has_mirror is not true and not bills.is_void_bill)
