{# The ledger decides which version of a claim stands, for pharmacy and medical claims alike. docs/claims.md has its rules.

   It reads a table of entries, which need only be the rows that touch another row:

     row_key, source_file, file_series, processed_at   where and when the entry was sent
     person_key
     status                   paid, denied, reversed, reversal or replacement
     claim_key, original_key  its own id and the id that it acts on, or null
     is_id_reused             whether the feed keeps one id for a prescription's refills, or null if that is not known
     line_key                 its line of the claim, or null on a reversal of all its lines
     part_key                 what tells entries apart where one id and line holds several
     claim_day, reach_days    its date, and how far a correction may move that
     kind_key, item_key       what was billed, broadly (the drug) and exactly (the product)
     coding                   how the item is coded, the most exact being 1
     size                     how much was billed (the days' supply), without a sign
     detail_key               everything else on the row
     quantity, variant, provider, payer   facts that tell two real claims apart, where both state them

   A thread is all the entries about one line of one claim, and a version is those among them that say the same.
   It returns person_key, row_key, is_copy, is_unmatched_reversal and the outcome: null for an entry that stands, and otherwise
   denied, reversed, duplicate, replaced (by a replacement) or resent (replaced by a plain later row). Where an entry can be read in
   two ways with different results, `problem` says so, for `check_ledger` to stop the run. #}
{% macro ledger(entries) %}
    with plain as ({{ plain_pairs(entries) }}),

    tangled as (
        select * from (select * from {{ entries }}) as given
        anti join plain on {{ same_keys('given', 'plain', ['person_key', 'kind_key', 'claim_day']) }}
    ),

    sent as ({{ in_order_sent('tangled') }}),

    threaded as ({{ into_threads('sent') }}),

    placed as ({{ place_own_reversals('threaded') }}),

    versions as ({{ net_versions('placed', 'plain') }}),

    threads as ({{ latest_versions('versions') }}),

    distinct_threads as ({{ mark_copies('threads') }}),

    corrections as ({{ aim_corrections('distinct_threads') }}),

    -- A correction ends its target, and a reversal that has a target is accounted for.
    effects as (
        select
            person_key,
            case when sides.is_target then target_thread else thread end as thread,
            max(case when is_outlived or not sides.is_target then null when status = 'reversal' then 'reversed' else 'replaced' end) as ended_as,
            bool_or(may_be_refill and not sides.is_target) as may_be_refill
        from corrections
        cross join (select true as is_target union all select false as is_target) as sides
        group by person_key, case when sides.is_target then target_thread else thread end
    )

    select
        versions.person_key,
        versions.row_key,
        case
            when versions.status = 'denied' then 'denied'
            when versions.status in ('reversal', 'reversed') then 'reversed'
            when effects.ended_as is not null then effects.ended_as
            when threads.is_live and threads.step = versions.step then case when threads.is_copy then 'duplicate' end
            when versions.reversals > 0 or threads.status != 'denied' and not threads.is_live then 'reversed'
            when threads.version_key = versions.version_key then 'duplicate'
            when threads.status = 'paid' and versions.status = 'paid' then 'resent'
            else 'replaced'
        end as outcome,
        threads.is_copy,
        threads.status = 'reversal' and not threads.is_copy and effects.thread is null as is_unmatched_reversal,
        case
            when effects.ended_as is not null then null
            when versions.may_be_rebill and (not threads.is_live or threads.step < versions.step) then concat(
                'this claim was already billed and reversed, and comes again with its reversal first. That may be a new billing, or the ',
                'same two rows in another order. Add the column processed_at, or remove the rows that an earlier file already has'
            )
            when effects.may_be_refill and threads.is_live and threads.step = versions.step then concat(
                'this replacement shares its claim_id only with a fill of quite another date, which it may correct or be a refill of. ',
                'If it corrects that fill, remove the row of the fill. If it is a refill, give it the claim_status paid'
            )
        end as problem
    from versions
    inner join distinct_threads as threads on {{ same_keys('versions', 'threads', ['person_key', 'thread']) }}
    left join effects on {{ same_keys('versions', 'effects', ['person_key', 'thread']) }}
    where versions.row_key is not null

    union all

    select
        person_key, {{ each_of(['billing_key', 'reversal_key']) }} as row_key, 'reversed' as outcome,
        false as is_copy, false as is_unmatched_reversal, null as problem
    from plain
{% endmacro %}


{# Most entries are a billing and its reversal that no other entry touches, by its day or by an id. Both are reversed, and
   they are spared the ledger's steps. There is one row for each such pair. #}
{% macro plain_pairs(entries) %}
    {% set day = ['person_key', 'kind_key', 'claim_day'] %}
    with ids as (
        select {{ day | join(', ') }}, {{ each_of(['claim_key', 'original_key']) }} as id_key from {{ entries }}
    ),

    spread_ids as (
        select person_key, id_key from ids
        where id_key is not null
        group by person_key, id_key
        having min({{ row_hash(day) }}) != max({{ row_hash(day) }})
    )

    select
        {{ day | join(', ') }},
        min(case when status = 'paid' then row_key end) as billing_key,
        min(case when status = 'reversal' then row_key end) as reversal_key,
        min(source_file) = max(source_file) and count(processed_at) = 0 as is_one_batch
    from (select * from {{ entries }}) as given
    left join (select person_key, id_key as claim_key, true as is_spread from spread_ids) as spread using (person_key, claim_key)
    where kind_key is not null and claim_day is not null
    group by {{ day | join(', ') }}
    having
        count(*) = 2 and min(status) = 'paid' and max(status) = 'reversal'
        and count(is_spread) = 0 and count(original_key) = 0
        {% for fact in ['item_key', 'size', 'payer'] %} and coalesce(min({{ fact }}) = max({{ fact }}), true){% endfor %}
        and (
            count(processed_at) = 0
            or max(case when status = 'reversal' then processed_at end) > max(case when status = 'paid' then processed_at end)
        )
{% endmacro %}


{# The columns that every step passes on. #}
{% macro thread_columns(but=[]) %}
    {{ return([
        'person_key', 'step', 'batch', 'source_file', 'processed_at', 'status', 'claim_key', 'original_key', 'line_key', 'claim_day',
        'reach_days', 'kind_key', 'item_key', 'coding', 'size', 'detail_key', 'quantity', 'variant', 'provider', 'payer', 'is_id_reused',
    ] | reject('in', but) | list) }}
{% endmacro %}
