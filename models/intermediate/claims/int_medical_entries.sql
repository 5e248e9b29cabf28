{{ config(post_hook="{{ adherence.check_entries('medical_claim') }}") }}

-- The medical lines that the ledger must look at: repeats, void lines, negative lines and the lines that they mirror.
-- Those whose whole bill is void or replaced come along as `settled_as`, and touch no other line.
{% set lines = usable_medical_lines() %}
{% set service = ['person_id', 'claim_start_date', 'hcpcs_code', 'revenue_center_code', 'abs(' ~ line_cost() ~ ')'] %}
{% set service_key, id_key = row_hash(service), rough_claim_key('claim_id') %}
{% set codes_key = row_hash(service[:-1]) %}
{% set is_numbered = '(claim_id is not null and claim_line_number is not null)' %}
{% set is_bare_void = "claim_status = 'reversed' and " ~ claim_key('claim_id') ~ ' is null' %}
{% set line_key %}
    case when {{ is_numbered }} then {{ rough_claim_key('claim_id', line_number()) }} else {{ service_key }} end
{% endset %}

-- The services and claims whose lines may touch each other even where none is repeated.
with shared as (
    select person_id, {{ each_of([service_key, id_key, 'case when ' ~ is_bare_void ~ ' then ' ~ codes_key ~ ' end']) }} as shared_key
    from {{ lines }} as lines
    where {{ line_cost() }} < 0 or claim_status = 'reversed'
    union all
    -- After a filter, the planner would expect the numbered lines to be the fewer, and hold them all in memory.
    select person_id, {{ service_key }} as shared_key
    from {{ ref('stg_medical_claim') }}
    where
        case when rejection_reason is null and {{ is_numbered }} then {{ service_key }} end
        in (select {{ service_key }} from {{ lines }} as others where not {{ is_numbered }})
    union all
    select person_id, {{ id_key }} as shared_key
    from {{ lines }} as lines
    where claim_id is not null and claim_line_number is null
    group by person_id, {{ id_key }}
    having min(source_file) != max(source_file) or min(processed_at) != max(processed_at)
),

-- Nearly every line is a group of its own, so sorting is quicker than grouping.
sorted as (
    select *, lag(line_key) over by_line as previous_line_key, lag(row_key) over by_line as previous_row_key
    from (select row_key, {{ line_key }} as line_key from {{ lines }} as lines) as keyed
    window by_line as ({{ equal_together('line_key') }})
),

contested_rows as (
    select {{ each_of(['row_key', 'previous_row_key']) }} as row_key from sorted
    where line_key = previous_line_key
    union distinct
    select row_key
    from {{ usable_medical_lines(people='shared') }} as lines
    where
        {{ service_key }} in (select shared.shared_key from shared)
        or {{ codes_key }} in (select shared.shared_key from shared)
        or claim_id is not null and {{ id_key }} in (select shared.shared_key from shared)
    union distinct
    select row_key from {{ ref('int_ended_bills') }}
),

contested as (
    select
        {{ sent_from('lines') }},
        lines.person_id,
        lines.claim_status,
        ended_bills.outcome as bill_outcome,
        ended_bills.problem as bill_problem,
        {{ claim_key('claim_id') }} as claim_key,
        {{ line_number() }} as line_number,
        -- The interim bills of one stay may share an id.
        case when substr(bill_type_code, 3, 1) in ('2', '3', '4') then bill_type_code else '' end as interim,
        {{ to_day('claim_start_date') }} as claim_day,
        {{ row_hash(['hcpcs_code', 'revenue_center_code']) }} as kind_key,
        {{ line_cost() }} as cost,
        {{ line_details() }} as detail_key,
        {{ line_details(with_amounts=false) }} as care_key,
        lower(lines.payer) as payer
    from {{ lines }} as lines
    semi join contested_rows on lines.row_key = contested_rows.row_key
    left join {{ ref('int_ended_bills') }} as ended_bills on lines.row_key = ended_bills.row_key
),

-- A negative line reverses a line of the same codes and amount. With none, it is a credit and counts.
mirrored as (
    select
        *,
        {% set is_open = "cost > 0 and bill_outcome is null and claim_status != 'denied'" %}
        claim_key is not null and bool_or({{ is_open }}) over (partition by person_id, claim_key, kind_key, abs(cost)) as has_own_mirror,
        bool_or({{ is_open }}) over one_service as has_mirror,
        count(case when cost > 0 and bill_outcome is not null and claim_status != 'reversal' then 1 end) over one_service
        - count(case when cost < 0 and bill_outcome is not null then 1 end) over one_service
        >= row_number() over (partition by person_id, claim_day, kind_key, cost, bill_outcome order by row_key) as mirrors_ended_line
    from contested
    window one_service as (partition by person_id, claim_day, kind_key, abs(cost))
),

classed as (
    select
        *,
        case when claim_status != 'denied' then coalesce(bill_outcome, case when cost < 0 and mirrors_ended_line then 'reversed' end) end
            as settled_as,
        coalesce(cost < 0 and (has_own_mirror or has_mirror), false) as is_reversal
    from mirrored
),

entries as (
    select
        {{ columns_of('lines', ['row_key', 'source_file', 'row_number', 'file_series', 'processed_at', 'settled_as', 'bill_problem']) }},
        persons.person_key,
        case
            when lines.settled_as is not null or lines.claim_status = 'denied' then 'denied'
            when lines.is_reversal then 'reversal'
            when lines.claim_status = 'reversed' then 'reversed'
            else 'paid'
        end as status,
        case
            when lines.settled_as is not null or lines.claim_status = 'denied' and lines.claim_key is null
                then {{ row_hash(['lines.row_key']) }}
            when lines.claim_key is not null then {{ row_hash([
                'lines.claim_key', 'lines.interim', 'case when lines.cost < 0 and not lines.has_own_mirror then lines.cost end',
            ]) }}
        end as claim_key,
        nullif(lines.claim_key, lines.claim_key) as original_key,
        false as is_id_reused,
        coalesce(lines.line_number, '') as line_key,
        case when lines.line_number is null then lines.detail_key end as part_key,
        lines.claim_day,
        6 as reach_days,
        lines.kind_key,
        lines.kind_key as item_key,
        case when lines.line_number is null then 2 else 1 end as coding,
        case when lines.is_reversal then -lines.cost else coalesce(lines.cost, 0) end as size,
        lines.detail_key,
        1 as quantity,
        lines.detail_key as variant,
        lines.care_key as provider,
        lines.payer,
        coalesce(lines.cost != 0, false) as has_amount
    from classed as lines
    inner join {{ ref('int_person_keys') }} as persons on lines.person_id = persons.person_id
)

select
    {{ columns_of('listed', thread_columns(but=['step', 'batch', 'status', 'size'])) }},
    {{ columns_of('listed', ['row_key', 'row_number', 'file_series', 'part_key', 'settled_as']) }},
    case when voids.is_reversal then 'reversal' else listed.status end as status,
    case when voids.is_reversal is not true then listed.size end as size,
    coalesce(listed.bill_problem, voids.problem) as problem
from entries as listed
left join ({{ voids_without_ids('entries', ['provider']) }}) as voids on listed.row_key = voids.row_key
