{{ config(materialized='ephemeral') }}

-- The fill that each reversal is about: one with its claim id on any date, or else one on its own date.
{% set has_same_id = 'reversals.claim_key = originals.claim_key' %}
{# As a filter on the lines alone, this would have the planner take them for the smaller side. #}
{% set is_original = 'originals.is_reversal != reversals.is_reversal' %}
{% set fit %}
    reversals.row_key,
    originals.row_key as target_key,
    originals.code_key,
    originals.fill_day,
    originals.days_supply,
    (reversals.claim_key is not distinct from originals.claim_key) as is_same_claim,
    coalesce(reversals.fill_day - originals.fill_day, 0) as days_later,
    (reversals.days_supply is not distinct from originals.days_supply) as is_same_supply,
    (reversals.claim_line_number is not distinct from originals.claim_line_number) as is_same_line,
    (abs(reversals.quantity) is not distinct from originals.quantity) as is_same_quantity,
    (abs(reversals.paid_amount) is not distinct from originals.paid_amount) as is_same_amount
{% endset %}

with reversals as (
    select * from {{ ref('int_pharmacy_lines') }}
    where is_reversal
),

same_day as (
    select {{ fit }}
    from {{ ref('int_pharmacy_lines') }} as originals
    inner join reversals on {{ same_keys('originals', 'reversals', ['person_key', 'fill_day', 'code_key']) }}
    where {{ is_original }} and ({{ has_same_id }} or coalesce(reversals.days_supply = originals.days_supply, true))
),

-- No other day can fit better than its own claim on its own day. Where rows share an id, that spares most pairs.
unsettled as (
    select reversals.* from reversals
    anti join same_day on reversals.row_key = same_day.row_key and same_day.is_same_claim
),

candidates as (
    select * from same_day
    union all
    select {{ fit }}
    from {{ ref('int_pharmacy_lines') }} as originals
    inner join unsettled as reversals on originals.person_key = reversals.person_key and {{ has_same_id }}
    where {{ is_original }} and coalesce(reversals.code_key = originals.code_key, true)
),

ranked as (
    select
        *,
        row_number() over (
            partition by row_key
            order by
                is_same_claim desc, days_later < 0 asc, abs(days_later) asc, is_same_supply desc, is_same_line desc,
                is_same_quantity desc, is_same_amount desc, days_supply asc, code_key asc, target_key asc
        ) as fit
    from candidates
)

select row_key, target_key, code_key, fill_day, days_supply, is_same_claim
from ranked
where fit = 1
