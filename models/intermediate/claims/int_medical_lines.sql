{{ config(materialized='view') }}

-- Final medical claim lines. The others are dropped by the join and not by filters: a planner
-- guesses that each filter keeps a fifth, and would then build its hash tables from the lines instead of the people.
select
    persons.person_key,
    {{ to_day('claims.claim_start_date') }} as start_day,
    {{ to_day('claims.claim_end_date') }} as end_day,
    claims.*
from {{ ref('stg_medical_claim') }} as claims
left join {{ ref('int_medical_exceptions') }} as exceptions on claims.row_key = exceptions.row_key
inner join {{ ref('int_persons') }} as persons
    on case when claims.rejection_reason is null and exceptions.row_key is null then claims.person_id end = persons.person_id
