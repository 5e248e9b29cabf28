{# The ledger's steps within one claim id. ledger.sql describes the entries. #}

{# Adds `step`, the entry's place in its person's history, and `batch`, which entries sent together share.
   An entry without processed_at follows everything in earlier files. #}
{% macro in_order_sent(entries) %}
    with filed as (
        select *, min(row_key) over (partition by person_key, source_file) as file_start from {{ entries }}
    ),

    timed as (
        select
            *,
            coalesce(processed_at, max(processed_at) over (
                partition by person_key order by file_start range between unbounded preceding and 1 preceding
            )) as sent_at
        from filed
    ),

    stepped as (
        select *, row_number() over (partition by person_key order by sent_at nulls first, file_series, row_key) as step from timed
    )

    select
        *,
        min(step) over (partition by person_key, sent_at, source_file) as batch,
        {{ row_hash(['item_key', 'claim_day', 'size', 'detail_key']) }} as content_key
    from stepped
{% endmacro %}


{# Adds `thread`. Entries of one id and line are one thread while each is within reach of the one before, so that a corrected
   date stays in the thread and a refill starts another. Entries without an id share a thread only if they say the same. #}
{% macro into_threads(sent) %}
    {% set line = 'person_key, claim_key, line_key' %}
    {% set by_day = '(partition by ' ~ line ~ ', claim_payer, apart_key order by claim_day nulls last, step)' %}
    with parted as (
        select *, min(part_key) over in_batch != max(part_key) over in_batch or status = 'denied' as has_parts
        from {{ sent }}
        window in_batch as (partition by {{ line }}, batch, status)
    ),

    kept_apart as (
        select
            *,
            coalesce(payer, max(payer) over (partition by {{ line }})) as claim_payer,
            case
                when status = 'reversal' then {{ row_hash(['content_key', 'original_key']) }}
                when claim_key is null then content_key
                when bool_or(has_parts) over (partition by {{ line }}) then part_key
            end as apart_key
        from parted
    ),

    compared as (
        select
            *,
            case
                when (claim_day is not distinct from lag(claim_day) over {{ by_day }}) then 0
                when kind_key != lag(kind_key) over {{ by_day }} then 1
                -- A partial fill and the rest of it.
                when batch = lag(batch) over {{ by_day }} and size != lag(size) over {{ by_day }} and processed_at is null then 1
                when claim_day - lag(claim_day) over {{ by_day }} <= least(reach_days, lag(reach_days) over {{ by_day }}) then 0
                else 1
            end as starts_thread
        from kept_apart
    ),

    numbered as (
        select *, sum(starts_thread) over {{ by_day }} as thread_number from compared
    )

    select *, min(step) over (partition by {{ line }}, claim_payer, apart_key, thread_number) as thread from numbered
{% endmacro %}


{# Adds version_key, and moves each reversal into the thread and version of the entry that it fits best under its own id.
   A reversal of a whole claim is repeated, without a row_key, for the claim's other threads of that day. #}
{% macro place_own_reversals(threaded) %}
    {% set passed = thread_columns() + ['sent_at'] %}
    with keyed as (
        select
            *,
            status = 'replacement' as is_successor,
            {{ row_hash(['content_key', "case when status = 'reversed' then 'paid' else status end"]) }} as version_key,
            -- Under a crowded id only the same day is tried here, which spares most pairs.
            case
                when claim_key is null then {{ row_hash(['item_key', 'claim_day']) }}
                when count(*) over (partition by person_key, claim_key) > 100 then {{ row_hash(['claim_key', 'claim_day']) }}
                else claim_key
            end as match_key
        from {{ threaded }}
    ),

    fitted as (
        select
            {{ columns_of('correction', passed + ['row_key']) }},
            coalesce(target.thread, correction.thread) as thread,
            coalesce(target.version_key, correction.version_key) as version_key,
            target.claim_day as target_day,
            {{ reverses_every_line() }} as reverses_every_line,
            row_number() over (partition by correction.person_key, correction.step order by {{ best_fit_first() }}) as fit
        from keyed as correction
        left join (select * from keyed where status not in ('reversal', 'denied')) as target
            on
                correction.person_key = target.person_key
                and case when correction.status = 'reversal' and correction.original_key is null then correction.match_key end
                = target.match_key
                and (correction.claim_key is not null or {{ agree('correction', 'target', ['size']) }})
                and {{ may_act_under_own_id() }}
    ),

    other_lines as (
        select
            *,
            min_by(target_day, fit) over (partition by person_key, step) as best_day,
            min(fit) over (partition by person_key, step, thread) as best_fit
        from fitted
        where reverses_every_line
    )

    select {{ passed | join(', ') }}, thread, version_key, row_key from fitted
    where fit = 1
    union all
    select {{ passed | join(', ') }}, thread, version_key, null as row_key from other_lines
    where fit > 1 and fit = best_fit and target_day = best_day
{% endmacro %}


{# Adds `is_live`: whether the entry's version outlasts its reversals and voids. `may_be_rebill` marks the last billing of a
   version for which that is not known. `pairs` is the result of `plain_pairs`. #}
{% macro net_versions(placed, pairs) %}
    {% set version = 'partition by person_key, thread, version_key' %}
    {% set direction = "case when status = 'reversal' then -1 else 1 end" %}
    {% set is_billing = "status in ('paid', 'replacement')" %}
    with batched as (
        select
            *,
            sum({{ direction }}) over ({{ version }}, batch) as batch_net,
            min_by({{ direction }}, step) over ({{ version }}, batch) as batch_opening
        from {{ placed }}
    ),

    -- What was processed at one time counts as the last file gives it, and a billing and a reversal then change nothing.
    signed as (
        select
            *,
            case
                when processed_at is not null and (batch_net = 0 or batch < max(batch) over ({{ version }}, processed_at)) then 0
                else {{ direction }}
            end as sign
        from batched
    ),

    counted as (
        select
            *,
            count(case when status = 'reversal' then 1 end) over in_version as reversals,
            count(case when sign > 0 then 1 end) over in_version as pluses,
            count(case when sign < 0 then 1 end) over in_version as minuses,
            max_by(batch_net, case when sign != 0 then step end) over in_version as last_net,
            max_by(sign, case when sign != 0 then step end) over in_version as last_sign,
            min(step) over in_version as first_step,
            min_by(sign, step) over in_version > 0 and max_by(batch_opening, step) over in_version < 0 as has_changed_order,
            max(case when {{ is_billing }} then step end) over in_version as last_billing,
            max(case when {{ is_billing }} then batch end) over in_version as last_billing_batch,
            max(case when status = 'reversed' then step end) over in_version as last_void,
            max(case when status = 'reversed' then batch end) over in_version as last_void_batch
        from signed
        window in_version as ({{ version }})
    ),

    netted as (
        select
            *,
            case
                when last_billing is null or pluses = 0 then false
                -- A void row beside a reversal is the billing that was reversed, and is netted like one.
                when last_void > last_billing and (reversals = 0 or last_void_batch > last_billing_batch) then false
                when minuses = 0 then true
                when pluses = 1 and processed_at is null then false
                -- Extracts overlap, so only the last batch is netted. Where it is even, its last row decides.
                when last_net != 0 or last_sign < 0 then last_net > 0
                when pluses > minuses then true
                -- A reversed claim comes again, now with its reversal first. It is undecided, and so null.
                when processed_at is not null or not has_changed_order then false
            end as outlasts
        from counted
    ),

    -- Where a claim is billed and reversed in its first file, the two rows show whether the feed keeps the order of events.
    openings as (
        select case when reversal_key < billing_key then 1 else 0 end as backwards, 1 as even, 0 as undecided
        from {{ pairs }}
        where is_one_batch
        union all
        select
            case when batch_net = 0 and sign < 0 then 1 else 0 end as backwards,
            case when batch_net = 0 then 1 else 0 end as even,
            case when outlasts is null then 1 else 0 end as undecided
        from netted
        where step = first_step and processed_at is null
    ),

    -- In a feed that does not, an undecided claim is a repeat. In one that does, it is a rebill, provided that such claims are rare.
    feed as (
        select
            case
                when {{ is_habit('sum(backwards)', 'sum(even)') }} then false
                when not {{ is_habit('sum(backwards + undecided)', 'sum(even + undecided)') }} then true
            end as keeps_order
        from openings
    )

    select
        netted.*,
        coalesce(outlasts, keeps_order, false) as is_live,
        outlasts is null and keeps_order is null and step = last_billing as may_be_rebill
    from netted
    cross join feed
{% endmacro %}


{# One entry for each thread: the last of its latest version. `is_successor` marks one that stands in for another thread. #}
{% macro latest_versions(versions) %}
    {% set thread = 'partition by person_key, thread' %}
    -- A cancelled version takes no other's place if an overlapping extract only repeats it, or if it was an early refill.
    with dated as (
        select
            *,
            not is_live and (
                reversals > 0 and batch > min(batch) over ({{ thread }}, version_key, status)
                or status != 'replacement'
                and coalesce(claim_day > 3 + max(case when is_live and status = 'paid' then claim_day end) over ({{ thread }}), false)
            ) as is_stale
        from {{ versions }}
    ),

    ranked as (
        select
            *,
            min(batch) over ({{ thread }}) as first_batch,
            max(batch) over ({{ thread }}) as last_batch,
            max(original_key) over ({{ thread }}) as named_key,
            bool_or(status = 'replacement') over ({{ thread }}) and not bool_or(status = 'paid') over ({{ thread }}) as lacks_original,
            row_number() over (
                {{ thread }}
                order by
                    status = 'reversal' asc,
                    is_stale asc,
                    sent_at desc nulls last,
                    status = 'replacement' and is_live desc,
                    batch desc,
                    status = 'replacement' desc,
                    is_live or status = 'reversed' and reversals = 0 desc,
                    status = 'reversed' and is_live asc,
                    step desc
            ) as recency
        from dated
    )

    select
        {{ thread_columns(but=['original_key']) | join(', ') }},
        thread, version_key, is_live, first_batch, last_batch,
        named_key as original_key,
        status != 'reversal' and (named_key is not null or lacks_original) as is_successor
    from ranked
    where recency = 1
{% endmacro %}
