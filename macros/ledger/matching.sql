{# The ledger's steps that match one thread to another. ledger.sql describes the entries. #}

{# Adds `is_copy`, for a thread that repeats another in a poorer form: without an id, in a vaguer coding, or, where neither has
   an id, in an earlier file. Each thread accounts for one copy in each form. A copy that is cancelled later ends both. #}
{% macro mark_copies(threads) %}
    {% set alike = ['person_key', 'kind_key', 'claim_day', 'size'] %}
    with formed as (
        select
            *,
            dense_rank() over (
                partition by {{ alike | join(', ') }} order by claim_key is null, coding, case when claim_key is null then batch end desc
            ) as form
        from {{ threads }}
        where status != 'denied'
    ),

    pairs as (
        select
            {{ columns_of('copies', ['person_key', 'thread', 'form']) }},
            originals.thread as original,
            originals.form as original_form,
            min(originals.thread) over (partition by copies.person_key, copies.thread) as first_original,
            not copies.is_live and copies.last_batch > originals.last_batch as ends_original
        from (select * from formed where form > 1) as copies
        inner join formed as originals on {{ same_keys('copies', 'originals', alike) }} and originals.form < copies.form
        where
            (copies.coding != originals.coding or copies.item_key = originals.item_key and (
                originals.claim_key is not null or copies.source_file != originals.source_file
            ))
            and {{ agree('copies', 'originals', ['quantity', 'variant', 'provider', 'payer']) }}
            and (copies.status = 'reversal') = (originals.status = 'reversal')
            and (originals.is_successor or not copies.is_successor)
            -- What is billed after a cancellation is a rebill.
            and (originals.is_live or not copies.is_live or originals.last_batch > copies.last_batch)
    ),

    queued as (
        select
            *,
            dense_rank() over (partition by person_key, form, first_original order by thread) as turn,
            row_number() over (partition by person_key, thread order by original_form, original) as choice
        from pairs
    ),

    marks as (
        select
            person_key,
            case when sides.is_original then original else thread end as thread,
            bool_or(not sides.is_original) as is_copy,
            bool_or(sides.is_original and ends_original) as is_cancelled
        from queued
        cross join (select true as is_original union all select false as is_original) as sides
        where turn = choice
        group by person_key, case when sides.is_original then original else thread end
    )

    select
        {{ columns_of('threads', thread_columns() + ['thread', 'version_key', 'first_batch', 'last_batch', 'is_successor']) }},
        threads.is_live and not coalesce(marks.is_cancelled, false) as is_live,
        coalesce(marks.is_copy, false) as is_copy
    from {{ threads }} as threads
    left join marks on {{ same_keys('threads', 'marks', ['person_key', 'thread']) }}
{% endmacro %}


{# The target_thread of each reversal or replacement that its own thread does not account for. It is found by the id that the
   correction names, or else by drug and day. Corrections found by drug and day each take a target of their own. #}
{% macro aim_corrections(threads) %}
    {% set day_key = row_hash(['kind_key', 'claim_day']) %}
    {# A thread dates from its first entry, however often it was sent again. #}
    {% set columns = thread_columns(but=['step', 'batch']) | join(', ') ~ ', thread, thread as step, first_batch as batch, last_batch, is_live' %}
    with seekers as (
        select
            {{ columns }},
            routes.is_named,
            case when routes.is_named then coalesce(original_key, claim_key) else {{ day_key }} end as match_key
        from {{ threads }}
        cross join (select true as is_named union all select false as is_named) as routes
        where (status = 'reversal' or is_successor) and status != 'denied' and not is_copy
    ),

    -- A thread is found by its id, by the id that it replaced, and by its day.
    sought as (
        select
            {{ columns }},
            is_successor as is_replacement,
            is_successor and routes.route != 'id' as is_successor,
            count(*) over (partition by person_key, claim_key, line_key, routes.route) > 2 as is_refill,
            case routes.route when 'id' then claim_key when 'original' then original_key else {{ day_key }} end as match_key
        from {{ threads }}
        cross join (select 'id' as route union all select 'original' as route union all select 'day' as route) as routes
        where status not in ('reversal', 'denied') and not is_copy
    ),

    rooted as (
        select *, bool_or(claim_key = match_key) over (partition by person_key, match_key) is true as is_rooted from sought
    ),

    fits as (
        select
            {{ columns_of('correction', ['person_key', 'thread', 'status', 'is_named']) }},
            target.thread as target_thread,
            {{ row_hash(['target.claim_key', 'target.claim_day']) }} as target_claim,
            correction.is_named and {{ reverses_every_line() }} as reverses_every_line,
            correction.is_named and correction.is_id_reused is null and target.is_live and {{ looks_like_refill() }} as may_be_refill,
            -- The claim was billed again in a file after its reversal.
            correction.status = 'reversal' and correction.last_batch between target.batch and target.last_batch - 1 as is_outlived,
            row_number() over (
                partition by correction.person_key, correction.thread order by correction.is_named desc, {{ best_fit_first() }}
            ) as choice
        from seekers as correction
        inner join rooted as target
            on {{ same_keys('correction', 'target', ['person_key', 'match_key']) }} and correction.thread != target.thread
        where
            case
                when not correction.is_named then {{ may_act_by_day() }}
                when correction.original_key is null then {{ may_act_under_own_id() }} and (
                    correction.status = 'reversal' or not target.is_refill and not (correction.is_id_reused is true and {{ looks_like_refill() }})
                )
                -- Claims that name one absent id are versions of it only if they are alike, since it may be a placeholder.
                when not target.is_rooted and not (
                    {{ agree('correction', 'target', ['kind_key']) }}
                    and coalesce(abs(correction.claim_day - target.claim_day) <= target.reach_days, true)
                ) then false
                else correction.status != 'reversal' or not {{ is_processed_later() }}
            end
            -- Of two replacements only the later can replace the other, unless just one of them names the other.
            and (
                correction.status = 'reversal' or not target.is_replacement or target.step < correction.step
                or target.claim_key = correction.original_key and (target.original_key is distinct from correction.claim_key)
            )
    ),

    chosen as (
        select
            *,
            min_by(target_thread, choice) over (partition by person_key, thread) as first_choice,
            min_by(target_claim, choice) over (partition by person_key, thread) as first_claim
        from fits
    ),

    queued as (
        select *, dense_rank() over (partition by person_key, status = 'reversal', is_named, first_choice order by thread) as turn
        from chosen
    )

    select person_key, thread, status, target_thread, is_outlived, may_be_refill
    from queued
    where choice = case when is_named then 1 else turn end or reverses_every_line and target_claim = first_claim
{% endmacro %}


{# The rest are expressions over a `correction` and a possible `target`. #}

{% macro may_act_under_own_id() -%}
    not {{ is_processed_later() }}
    and {{ agree('correction', 'target', ['payer']) }}
    and ({{ agree('correction', 'target', ['kind_key']) }} or correction.claim_day = target.claim_day)
    and (correction.status != 'reversal' or coalesce(target.claim_day - correction.claim_day <= target.reach_days, true))
{%- endmacro %}


{# A replacement that names no claim, and is far enough from its target for a refill to have been due. #}
{% macro looks_like_refill() -%}
    coalesce(
        correction.status = 'replacement' and correction.original_key is null
        and 2 * abs(correction.claim_day - target.claim_day) >= least(correction.size, target.size),
        false
    )
{%- endmacro %}


{% macro reverses_every_line() -%}
    (correction.line_key is null and {{ agree('correction', 'target', ['size']) }})
{%- endmacro %}


{# A reversal must mirror its target. A correction that names an absent claim leaves other ids alone, but for a replacement
   of the very same item. #}
{% macro may_act_by_day() -%}
    not {{ is_processed_later() }}
    and {{ agree('correction', 'target', ['payer']) }}
    and case
        when correction.original_key is not null and target.claim_key is not null then
            correction.status = 'replacement' and target.is_live and target.original_key is null
            and correction.item_key = target.item_key and {{ agree('correction', 'target', ['variant']) }}
        when correction.status != 'reversal' then target.is_live
        else
            (target.is_live or target.status = 'reversed')
            and {{ agree('correction', 'target', ['size']) }}
            and (correction.item_key = target.item_key or correction.coding != target.coding)
    end
{%- endmacro %}


{% macro is_processed_later() -%}
    coalesce(target.processed_at > correction.processed_at, false)
{%- endmacro %}


{# Sort keys. Among refills the nearest on or before the correction's date comes first, then the latest replacement that the
   correction follows, then whatever is most like it. #}
{% macro best_fit_first() -%}
    {%- set days_later = '(correction.claim_day - target.claim_day)' -%}
    case
        when {{ days_later }} > target.reach_days then {{ days_later }}
        when -{{ days_later }} > target.reach_days then 100000 - {{ days_later }}
        else 0
    end asc,
    {{ agree('correction', 'target', ['kind_key']) }} desc,
    case
        when not target.is_successor or target.line_key != correction.line_key or target.step > correction.step then null
        when correction.original_key is null and target.item_key != correction.item_key then null
        when correction.status != 'reversal' or target.batch < correction.batch then target.step
        when correction.processed_at is null and {{ agree('correction', 'target', ['size']) }} then target.step
    end desc nulls last,
    {% for column in ['size', 'item_key', 'claim_day', 'line_key'] %}
        (correction.{{ column }} is not distinct from target.{{ column }}) desc,
    {% endfor %}
    {# A reversal of a whole claim says nothing of the details of any one line. #}
    {% for column in ['detail_key', 'quantity', 'provider'] %}
        (correction.line_key is not null and (correction.{{ column }} is not distinct from target.{{ column }})) desc,
    {% endfor %}
    target.status = 'reversed' desc,
    target.is_successor asc,
    target.step < correction.step desc,
    target.step desc
{%- endmacro %}


{# True unless the two state different values in one of these columns. #}
{% macro agree(left, right, columns) -%}
    ({% for column in columns %}coalesce({{ left }}.{{ column }} = {{ right }}.{{ column }}, true){{ ' and ' if not loop.last }}{% endfor %})
{%- endmacro %}
