-- This is a model of its own because Spark cannot resolve the ledger inside a query as deep as int_medical_entries.
select billed.row_key, outcomes.outcome, outcomes.problem
from ({{ ledger(ref('int_medical_bills')) }}) as outcomes
inner join {{ ref('int_medical_corrections') }} as billed on outcomes.row_key = billed.bill_key
-- A bill that is only sent again may hold other lines than before.
where outcomes.outcome in ('reversed', 'replaced') or outcomes.is_copy
