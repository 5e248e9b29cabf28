{{ config(post_hook="{{ adherence.check_ledger('pharmacy_claim', ref('int_pharmacy_entries')) }}") }}

-- The pharmacy rows that do not stand, and why. A row with no outcome stands for several payers.
{% set fill = 'person_key, item_key, claim_day, size' %}

with decided as (
    select
        {{ columns_of('entries', ['row_key', 'person_key', 'item_key', 'claim_day', 'size', 'quantity', 'provider', 'payer']) }},
        outcomes.outcome,
        outcomes.is_unmatched_reversal,
        coalesce(entries.problem, outcomes.problem) as problem
    from ({{ ledger(ref('int_pharmacy_entries')) }}) as outcomes
    inner join {{ ref('int_pharmacy_entries') }} as entries on outcomes.row_key = entries.row_key
),

-- One fill that was billed to two payers is one supply, and counts for both.
billed as (
    select
        *,
        count(*) over one_fill > 1
        {% for fact in ['quantity', 'provider'] %}
            and coalesce(min({{ fact }}) over one_fill = max({{ fact }}) over one_fill, true)
        {% endfor %} as is_shared,
        row_number() over (partition by {{ fill }}, turn order by payer nulls last) as place
    from (
        select *, row_number() over (partition by {{ fill }}, payer order by quantity nulls last, row_key) as turn
        from decided
        where outcome is null
    ) as queued
    window one_fill as (partition by {{ fill }}, turn)
)

select row_key, claim_day, case when outcome = 'resent' then 'replaced' else outcome end as outcome, is_unmatched_reversal, problem
from decided
where outcome is not null

union all

select row_key, claim_day, case when is_shared and place > 1 then 'duplicate' end as outcome, is_unmatched_reversal, problem
from billed
where is_shared or problem is not null

union all

select row_key, fill_day as claim_day, 'denied' as outcome, false as is_unmatched_reversal, null as problem
from {{ ref('int_pharmacy_lines') }}
where claim_status = 'denied'
