{{ config(post_hook="{{ adherence.check_ledger('medical_claim', ref('int_medical_entries')) }}") }}

-- The medical lines that do not stand, and why.
select
    entries.row_key,
    entries.claim_day,
    coalesce(entries.settled_as, case when outcomes.outcome = 'resent' then 'replaced' else outcomes.outcome end) as outcome,
    outcomes.is_unmatched_reversal,
    coalesce(entries.problem, outcomes.problem) as problem
from ({{ ledger(ref('int_medical_entries')) }}) as outcomes
inner join {{ ref('int_medical_entries') }} as entries on outcomes.row_key = entries.row_key
where outcomes.outcome is not null

union all

select
    lines.row_key,
    {{ to_day('lines.claim_start_date') }} as claim_day,
    'denied' as outcome,
    false as is_unmatched_reversal,
    null as problem
from {{ usable_medical_lines() }} as lines
anti join {{ ref('int_medical_entries') }} as entries on lines.row_key = entries.row_key
where lines.claim_status = 'denied'
