{{ config(post_hook="{{ adherence.check_entries('pharmacy_claim') }}") }}

-- The few pharmacy rows that the ledger must look at: corrections, and rows that share an id, or a drug and day, with another.
-- One key is quicker to group by than several. A clash would only bring in a row that needs nothing done.
{% set lines = ref('int_pharmacy_lines') %}
{% set fill_key, id_key = row_hash(['person_key', 'kind_key', 'fill_day']), row_hash(['person_key', 'claim_key']) %}
{% set is_correction = "is_reversal or claim_status in ('reversed', 'replacement') or original_key is not null" %}
{% set is_priced = 'not is_reversal and amount > 0' %}
{% set longest_reach = 14 %}

with shared_fills as (
    select {{ fill_key }} as fill_key from {{ lines }}
    group by {{ fill_key }}
    having count(*) > 1
),

-- Refills that share a prescription number are weeks apart, and need nothing done.
close_fills as (
    select id_key
    from (
        select {{ id_key }} as id_key, fill_day - lag(fill_day) over (partition by {{ id_key }} order by fill_day) as days_later
        from {{ lines }}
        where claim_key is not null
    ) as gaps
    where days_later <= {{ longest_reach }}
),

shared_ids as (
    select id_key from close_fills
    union all
    select {{ each_of([id_key, row_hash(['person_key', 'original_key'])]) }} as id_key
    from {{ lines }}
    where {{ is_correction }}
),

-- A denied pharmacy claim undoes nothing: a pharmacy that sends a paid claim again has it denied as a duplicate.
contested as (
    select * from {{ lines }}
    where
        claim_status is distinct from 'denied'
        and (
            {{ is_correction }}
            or {{ fill_key }} in (select shared_fills.fill_key from shared_fills)
            or claim_key is not null and {{ id_key }} in (select shared_ids.id_key from shared_ids)
        )
),

-- A negative amount reverses a fill only by mirroring its amount. Beside a fill of another amount it is a change of price.
mirrored as (
    select
        *,
        bool_or({{ is_priced }}) over (partition by person_key, kind_key, fill_day, abs(amount))
        or claim_key is not null and bool_or({{ is_priced }}) over (partition by person_key, claim_key, abs(amount)) as has_mirror,
        bool_or({{ is_priced }}) over one_day and (is_refund or not bool_or(is_reversal) over one_day)
        or is_refund and claim_key is not null and bool_or({{ is_priced }}) over (partition by person_key, claim_key) as has_priced_fill,
        {% for column in ['claim_line_number', 'kind_key'] %}
            min_by({{ column }}, case when {{ is_priced }} then row_key end) over one_amount
                as mirrored_{{ column }}{{ ',' if not loop.last }}
        {% endfor %}
    from (select *, coalesce(nullif(paid_amount, 0), nullif(allowed_amount, 0), copayment_amount) as amount from contested) as priced
    window
        one_day as (partition by person_key, product_key, fill_day),
        one_amount as (partition by person_key, coalesce(case when is_reversal then original_key end, claim_key), abs(amount))
),

strengths as (
    select product_key, max(try_cast(strength as double)) as strength
    from {{ ref('int_product_ingredients') }}
    where lower(strength_unit) in ('mg', 'mg/1')
    group by product_key
    having count(*) = 1
),

classed as (
    select
        *,
        amount < 0 and (is_refund or not is_reversal) and has_priced_fill and has_mirror is not true as is_price_change,
        is_reversal or amount < 0 and has_mirror as reverses,
        -- A reversal that names no drug or line is of the line whose amount it has, or else of the whole claim.
        coalesce(kind_key, case when claim_line_number is null then mirrored_kind_key end) as drug_key,
        coalesce(claim_line_number, case when kind_key is null then mirrored_claim_line_number end) as given_line
    from mirrored
),

entries as (
    select
        {{ sent_from('lines') }},
        lines.person_key,
        case
            when lines.is_price_change then 'reversed'
            when lines.reverses then 'reversal'
            else coalesce(lines.claim_status, 'paid')
        end as status,
        -- Under an id and a drug of its own, a change of price touches no other row.
        case when lines.is_price_change then {{ row_hash(['lines.row_key']) }} else lines.claim_key end as claim_key,
        case when lines.is_price_change is not true then nullif(lines.original_key, lines.claim_key) end as original_key,
        -- Files that number no lines, or write 01, still hold the same line as those that write 1.
        coalesce({{ without_leading_zeros('lines.given_line') }}, case when lines.drug_key is not null then '1' end) as line_key,
        lines.drug_key as part_key,
        lines.fill_day as claim_day,
        least({{ whole_quotient('days_supply - 1', 2) }}, {{ longest_reach }}) as reach_days,
        case when lines.is_price_change then -lines.drug_key else lines.drug_key end as kind_key,
        products.code_key as item_key,
        case when products.ndc_code is not null then 1 when products.rxnorm_code is not null then 2 else 3 end as coding,
        lines.days_supply as size,
        {{ row_hash([
            'abs(quantity)', 'daily_dose', 'prescribing_provider_npi', 'dispensing_provider_npi', 'abs(paid_amount)',
            'abs(allowed_amount)', 'abs(copayment_amount)', 'lower(payer)',
        ]) }} as detail_key,
        abs(lines.quantity) as quantity,
        strengths.strength as variant,
        lines.dispensing_provider_npi as provider,
        lower(lines.payer) as payer,
        coalesce(lines.amount != 0, false) as has_amount
    from classed as lines
    inner join {{ ref('int_products') }} as products on lines.product_key = products.product_key
    left join strengths on lines.product_key = strengths.product_key
)

select
    {{ columns_of('listed', thread_columns(but=['step', 'batch', 'status', 'is_id_reused'])) }},
    {{ columns_of('listed', ['row_key', 'row_number', 'file_series', 'part_key']) }},
    case when voids.is_reversal then 'reversal' else listed.status end as status,
    reuse.is_id_reused,
    voids.problem
from entries as listed
left join ({{ voids_without_ids('entries', ['size', 'provider', 'payer']) }}) as voids on listed.row_key = voids.row_key
cross join ({{ id_reuse(lines, 'entries', longest_reach) }}) as reuse
