{# The post-hook of every table of ledger entries. #}
{% macro check_entries(input) %}
    {% do check_crowded_entries(input) %}
    {% if execute and run_query('select count(distinct file_series) from ' ~ this)[0][0] > 1 %}
        {% do check_file_order(input) %}
    {% endif %}
{% endmacro %}


{# The post-hook of a table of the ledger's results. #}
{% macro check_ledger(input, entries) %}
    {% set rows %}(
        select entries.source_file, entries.row_number, decided.problem
        from {{ this }} as decided
        inner join {{ entries }} as entries on decided.row_key = entries.row_key
    ) as undecided{% endset %}
    {% do refuse_first_problem(input, rows) %}
{% endmacro %}


{# Entries are weighed in pairs, which for one person_id that stands for many people has no end. #}
{% macro check_crowded_entries(input) %}
    {% set most_pairs = 20000000 %}
    {% set query %}
        with days as (
            select
                person_key, claim_key, kind_key, claim_day,
                count(*) as entries,
                min(coding) as first_coding,
                max(coding) as last_coding,
                min(source_file) as first_file,
                max(source_file) as last_file,
                count(case when status in ('reversal', 'replacement') then 1 end) as corrections
            from {{ this }}
            semi join (select person_key from {{ this }} group by person_key having count(*) > 1000) as busy using (person_key)
            group by person_key, claim_key, kind_key, claim_day
        ),

        pairings as (
            select
                person_key,
                sum(entries) * case
                    -- Any of these may be a copy of any other.
                    when min(first_coding) != max(last_coding) then sum(entries)
                    when count(claim_key) < count(*) and (count(claim_key) > 0 or min(first_file) != max(last_file)) then sum(entries)
                    else sum(corrections)
                end as pairs
            from days
            group by person_key, kind_key, claim_day
            union all
            select person_key, sum(case when corrections = entries then corrections end) * sum(entries) as pairs
            from days
            where claim_key is not null
            group by person_key, claim_key
        )

        select concat(
            'The person_id in ', source_file, coalesce(', row ' || cast(min(row_number) as string), ''),
            ' has over {{ '{:,}'.format(most_pairs) }} pairs of {{ input }} rows that share a claim_id, or a day and a drug or service',
            ', the limit. If it stands for many people, clear it or remove its rows.'
        )
        from {{ this }}
        where person_key in (select person_key from pairings group by person_key having sum(pairs) > {{ most_pairs }})
        group by person_key, source_file
        order by source_file, person_key
    {% endset %}
    {% do refuse_if(query, is_limit=true) %}
{% endmacro %}


{# Files of different series have no clear order, nor have the rows of a table. The ledger is run with them in both orders,
   as if for two people, and anything that stands in only one of the two is a result that the order decides. #}
{% macro check_file_order(input) %}
    {% set content = ['claim_day', 'item_key', 'size', 'detail_key'] %}
    {% set both_orders %}(
        select
            {{ thread_columns(but=['person_key', 'step', 'batch']) | join(', ') }}, row_key, part_key,
            direction * person_key as person_key,
            direction * file_series as file_series
        from {{ this }}
        cross join (select 1 as direction union all select -1 as direction) as directions
        where person_key in (select person_key from {{ this }} group by person_key having min(file_series) != max(file_series))
    ) as both_orders{% endset %}
    {% set query %}
        with undecided as (
            select entries.person_key, min(entries.row_key) as row_key
            from ({{ ledger(both_orders) }}) as outcomes
            inner join {{ this }} as entries on outcomes.row_key = entries.row_key
            where outcomes.outcome is null
            group by entries.person_key, {{ columns_of('entries', content) }}
            having sum(sign(outcomes.person_key)) != 0
        )

        select
            case
                when one.row_number is null or one.source_file = other.source_file then concat(
                    '{{ input }}: the table ', one.source_file, ' holds different versions of one claim, and its rows have no order. ',
                    'Give it a processed_at that tells them apart, or keep only the last version.'
                )
                else concat(
                    '{{ input }}: ', one.source_file, ', row ', one.row_number, ' and ', other.source_file, ', row ', other.row_number,
                    ' are different versions of one claim, and the names of the two files do not say which is the later. ',
                    'Put the date in each name, as in 2025-03-31.csv, or add the column processed_at.'
                )
            end
        from undecided
        inner join {{ this }} as one on undecided.row_key = one.row_key
        inner join {{ this }} as other on one.person_key = other.person_key and one.file_series != other.file_series
        order by
            coalesce(one.claim_key in (other.claim_key, other.original_key), false) desc,
            one.kind_key is not distinct from other.kind_key desc,
            abs(one.claim_day - other.claim_day) asc nulls last,
            one.row_key asc,
            other.row_key asc
    {% endset %}
    {% do refuse_if(query) %}
{% endmacro %}
