-- The usable pharmacy rows that are not final fills, and why.
{% set fill = 'person_key, code_key, fill_day, days_supply' %}
{% set fill_columns = fill.split(', ') %}

with contested as (
    select * from {{ ref('int_contested_fills') }}
),

by_file as (
    select
        {{ fill }}, claim_key, version_key,
        count(case when not is_reversal then 1 end) as billed,
        count(case when is_reversal then 1 end) as cancelled,
        max(case when not is_reversal then row_key end) as last_billed_key,
        max(case when is_reversal then row_key end) as last_cancelled_key
    from contested
    where is_same_claim
    group by {{ fill }}, claim_key, version_key, source_file
),

versions as (
    select
        {{ fill }}, claim_key, version_key,
        sum(billed) as billed,
        sum(cancelled) as cancelled,
        max(billed) as most_in_one_file,
        max(last_billed_key) as row_key,
        max(last_cancelled_key) as last_cancelled_key
    from by_file
    group by {{ fill }}, claim_key, version_key
),

-- Repeats count once, so a claim has as many fills as distinct lines billed less distinct lines cancelled.
-- More billings than cancellations are a rebill (+30 -30 +30) and leave one all the same, unless the surplus
-- is only an earlier file's copy of a row that was then cancelled.
claims as (
    select
        *,
        greatest(
            sum(sign(billed) - sign(cancelled)) over claim,
            case
                when sum(billed - cancelled) over claim > 0 and (
                    sum(most_in_one_file - cancelled) over claim > 0
                    or max(row_key) over claim > max(last_cancelled_key) over claim
                ) then 1
            end
        ) as standing,
        row_number() over (
            partition by {{ fill }}, claim_key order by billed = 0 asc, billed - cancelled desc, row_key desc
        ) as place
    from versions
    window claim as (partition by {{ fill }}, claim_key)
),

-- A reversal with an id of its own cancels one of the fills still standing.
separate_reversals as (
    select {{ fill }}, count(*) as reversals
    from (
        select distinct {{ fill }}, claim_key, version_key from contested where not is_same_claim
    ) as distinct_reversals
    group by {{ fill }}
),

queued as (
    select
        claims.*,
        row_number() over (
            partition by {{ columns_of('claims', fill_columns) }} order by aimed.target_key nulls last, claims.row_key
        ) - coalesce(separate_reversals.reversals, 0) as place_after_reversals
    from claims
    left join separate_reversals on {{ same_keys('claims', 'separate_reversals', fill_columns) }}
    left join (select distinct target_key from contested where not is_same_claim) as aimed
        on claims.row_key = aimed.target_key
    where claims.place <= claims.standing
),

-- One line of one claim, sent again with another supply, is still one fill: the one read last.
final_fills as (
    select max(row_key) as row_key
    from queued
    where place_after_reversals > 0
    group by person_key, code_key, fill_day, claim_key, version_key, case when claim_key is null then days_supply end
),

dropped as (
    select
        contested.row_key,
        contested.is_reversal,
        row_number() over (
            partition by {{ fill }}, contested.is_reversal order by contested.row_key
        ) <= count(case when contested.is_reversal then 1 end) over (partition by {{ fill }}) as is_cancelled
    from contested
    left join final_fills on contested.row_key = final_fills.row_key
    where final_fills.row_key is null
),

others as (
    select row_key, is_reversal from {{ ref('int_pharmacy_lines') }}
    where is_reversal
    union distinct
    select lines.row_key, lines.is_reversal
    from {{ ref('int_pharmacy_lines') }} as lines
    semi join {{ ref('int_stray_days') }} as strays on lines.fill_day = strays.claim_day
)

select
    row_key,
    case when is_reversal or is_cancelled then 'reversed' else 'duplicate' end as outcome,
    false as is_unmatched_reversal
from dropped

union all

select
    others.row_key,
    case when others.is_reversal then 'reversed' else 'out_of_range' end as outcome,
    others.is_reversal as is_unmatched_reversal
from others
anti join dropped on others.row_key = dropped.row_key
