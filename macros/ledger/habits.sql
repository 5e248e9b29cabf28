{# What one row leaves open, and the rest of its feed may settle. `entries` is a CTE of the ledger's entries. #}

{# Whether a feed does something as a rule, given the cases that show it among all cases. It is null where they are too few
   to tell, or neither common nor rare. #}
{% macro is_habit(shown, cases) -%}
    case
        when {{ shown }} >= 3 and 4 * ({{ shown }}) >= {{ cases }} then true
        when {{ cases }} >= 10 and 20 * ({{ shown }}) <= {{ cases }} then false
    end
{%- endmacro %}


{# One row, is_id_reused: whether refills keep their claim_id, as they do where it is a prescription number. Only a replacement
   that names no claim needs to know, so the fills read are those of people who have one, and of a sample of others. #}
{% macro id_reuse(lines, entries, longest_reach) %}
    {% set in_turn = '(partition by person_key, product_key order by fill_day, row_key)' %}
    with replacers as (
        select person_key from {{ entries }}
        where status = 'replacement' and claim_key is not null and original_key is null
    ),

    refills as (
        select claim_key = lag(claim_key) over {{ in_turn }} as keeps_id, fill_day - lag(fill_day) over {{ in_turn }} as days_later
        from {{ lines }}
        where
            {{ supplies('pharmacy_claim', ['claim_status']) }} and claim_status = 'paid' and claim_key is not null
            and (person_key <= 2000 or person_key in (select replacers.person_key from replacers))
    )

    select {{ is_habit('count(case when keeps_id then 1 end)', 'count(*)') }} as is_id_reused
    from refills
    where days_later > {{ longest_reach }}
{% endmacro %}


{# The void rows that have no id, and follow a paid row like them but for its id or amounts: row_key, is_reversal and `problem`.
   Such a row may be news of that one, or a claim of its own that was marked void where it stood. `entries` also has
   has_amount, and the two rows must agree in `same_facts`. #}
{% macro voids_without_ids(entries, same_facts) %}
    {% set day = ['person_key', 'kind_key', 'claim_day'] %}
    {% set facts = day + ['item_key', 'coding', 'size', 'quantity', 'provider', 'payer', 'file_series', 'source_file'] %}
    {% set is_void = "status = 'reversed' and claim_key is null and original_key is null" %}
    with same_days as (
        select * from {{ entries }} as entries
        semi join (select * from {{ entries }} where {{ is_void }}) as voids on {{ same_keys('entries', 'voids', day) }}
    ),

    compared as (
        select
            *,
            bool_or(status = 'paid') over one_day as has_billing,
            bool_or(status = 'reversal') over one_day as has_reversal,
            bool_or(status = 'paid') over alike as has_same_amounts,
            bool_or(status = 'paid' and claim_key is null) over alike as has_twin,
            -- An overlapping extract repeats a void, which dates from its first sending.
            min(case when {{ is_void }} then row_key end) over alike as first_row_key,
            min_by(source_file, case when {{ is_void }} then row_key end) over alike as first_file
        from same_days
        window
            one_day as (partition by {{ day | join(', ') }}),
            alike as (partition by person_key, item_key, claim_day, size, detail_key)
    ),

    -- Where rows are marked void in place, many have no paid row beside them.
    feed as (
        select {{ is_habit('count(case when not has_billing then 1 end)', 'count(*)') }} is true as voids_in_place
        from compared
        where {{ is_void }}
    ),

    billings as (
        select {{ facts | join(', ') }}, min(row_key) as row_key, min(processed_at) as processed_at
        from compared
        where status = 'paid'
        group by {{ facts | join(', ') }}
    ),

    -- The ledger itself settles a void that is the twin of a paid row, or that stands beside a reversal.
    pairings as (
        select
            voids.row_key,
            voids.has_same_amounts or not voids.has_amount as fits_amounts,
            voids.first_file != billings.source_file as is_other_file,
            case
                when voids.processed_at != billings.processed_at then voids.processed_at > billings.processed_at
                when voids.file_series = billings.file_series then voids.first_row_key > billings.row_key
            end as is_later
        from (select * from compared where {{ is_void }} and not has_twin and not has_reversal) as voids
        inner join billings on {{ same_keys('voids', 'billings', day) }}
        where
            (voids.item_key = billings.item_key or voids.coding != billings.coding)
            and {{ agree('voids', 'billings', same_facts) }}
            and (voids.quantity = 0 or {{ agree('voids', 'billings', ['quantity']) }})
    ),

    judged as (
        select
            row_key,
            bool_or(is_later and (is_other_file or fits_amounts and not voids_in_place)) is true as is_reversal,
            bool_or(is_later is not false and not voids_in_place) as is_open
        from pairings
        cross join feed
        group by row_key
    )

    select
        row_key,
        is_reversal,
        case when is_open and not is_reversal then concat(
            'this void row has no claim_id, and may cancel the paid row like it on that date or be a claim of its own. Add ',
            'claim_id, or give its status a meaning in the setting values: reversal if such rows cancel another, and denied if they do not'
        ) end as problem
    from judged
{% endmacro %}
