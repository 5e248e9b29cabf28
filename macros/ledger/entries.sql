{# How the rows of a claims input become entries of the ledger, and what is left out once it has run. #}

{# A claim id as a number, whatever a spreadsheet did to its zeros or letter case. A placeholder or a rounded id is null. #}
{% macro claim_key(id) -%}
    {%- set no_id = '[^A-Z0-9]*|9{8,}|-1|NONE|NULL|N/?A|UNKNOWN|MISSING|[0-9][.,0-9]*E[+][0-9]+' -%}
    case when not {{ matches(id, '0*(?i:' ~ no_id ~ ')(?:[.]0)?') }} then {{ row_hash([bare_id(id)]) }} end
{%- endmacro %}


{# Equal wherever a person's `claim_key` is, and quicker to work out. #}
{% macro rough_claim_key(id, line=none) %}
    {{ return(row_hash(['person_id', bare_id(id)] + ([line] if line else []))) }}
{% endmacro %}


{% macro bare_id(id) -%}
    upper(case
        when {{ id }} like '%.0' then trim(leading '0' from left({{ id }}, length({{ id }}) - 2))
        else {{ without_leading_zeros(id) }}
    end)
{%- endmacro %}


{# Where an entry was sent. The rows of a table have no order, so each is a series of its own. #}
{% macro sent_from(rows) -%}
    {{ columns_of(rows, ['row_key', 'source_file', 'row_number', 'processed_at']) }},
    case when {{ rows }}.file_series < 0 then {{ rows }}.row_key else {{ rows }}.file_series end as file_series
{%- endmacro %}


{# The usable rows of a claims input that are in no measure: those that do not stand in its ledger, and those out of range. #}
{% macro uncounted(decided, lines, day) %}
    with dropped as (
        select row_key, outcome, is_unmatched_reversal from {{ decided }}
        where outcome is not null
    )

    select * from dropped
    union all
    select lines.row_key, 'out_of_range' as outcome, false as is_unmatched_reversal
    from {{ lines }} as lines
    semi join {{ ref('int_stray_days') }} as strays on {{ day }} = strays.claim_day
    anti join dropped on lines.row_key = dropped.row_key
{% endmacro %}
