{# In a select list: one row for each whole number from `first` to `last`. `first` must not exceed `last`. #}
{% macro each_number(first, last) %}{{ return(adapter.dispatch('each_number', 'adherence')(first, last)) }}{% endmacro %}

{% macro default__each_number(first, last) %}unnest(generate_series({{ first }}, {{ last }})){% endmacro %}

{% macro spark__each_number(first, last) %}explode(sequence({{ first }}, {{ last }})){% endmacro %}


{# In a select list: one row for each space-separated word. #}
{% macro each_word(text) %}{{ return(adapter.dispatch('each_word', 'adherence')(text)) }}{% endmacro %}

{% macro default__each_word(text) %}unnest(string_split({{ text }}, ' ')){% endmacro %}

{% macro spark__each_word(text) %}explode(split({{ text }}, ' ')){% endmacro %}


{# In a select list: one row for each of these expressions. #}
{% macro each_of(values) %}{{ return(adapter.dispatch('each_of', 'adherence')(values | join(', '))) }}{% endmacro %}

{% macro default__each_of(values) %}unnest([{{ values }}]){% endmacro %}

{% macro spark__each_of(values) %}explode(array({{ values }})){% endmacro %}


{# A 64-bit hash. Its value differs between engines, so it may be compared but never published or sorted on. #}
{% macro row_hash(columns) %}{{ return(adapter.dispatch('row_hash', 'adherence')(columns | join(', '))) }}{% endmacro %}

{% macro default__row_hash(columns) %}hash({{ columns }}){% endmacro %}

{# xxhash64 skips nulls, so that (5, null) would equal (null, 5). The text shows where they are. #}
{% macro spark__row_hash(columns) %}xxhash64({{ columns }}, cast(struct({{ columns }}) as string)){% endmacro %}


{# A window in which the rows of one `key` are next to each other, in any order. Rows of other keys may be beside them. #}
{% macro equal_together(key) %}{{ return(adapter.dispatch('equal_together', 'adherence')(key)) }}{% endmacro %}

{% macro default__equal_together(key) %}order by {{ key }}{% endmacro %}

{# Spark would sort a window without partitions on one machine. #}
{% macro spark__equal_together(key) %}partition by {{ key }} order by {{ key }}{% endmacro %}


{% macro unique_row_key() %}{{ return(adapter.dispatch('unique_row_key', 'adherence')()) }}{% endmacro %}

{% macro default__unique_row_key() %}row_number() over (){% endmacro %}

{% macro spark__unique_row_key() %}monotonically_increasing_id(){% endmacro %}


{# A share, and null where there is nothing to divide by: 0 / 0 would be NaN, which passes every threshold. #}
{% macro ratio(numerator, denominator) -%}
    cast({{ numerator }} as double) / nullif({{ denominator }}, 0)
{%- endmacro %}


{# A double to so many decimal places, by its exact value. Spark's own round goes by its printed digits. #}
{% macro rounded(value, places) %}{{ return(adapter.dispatch('rounded', 'adherence')(value, places)) }}{% endmacro %}

{% macro default__rounded(value, places) %}round({{ value }}, {{ places }}){% endmacro %}

{# format_number goes by the exact value too, but sends a true tie to the even digit. #}
{% macro spark__rounded(value, places) -%}
    case
        when abs({{ value }}) * {{ 2 ** (places + 1) }} % 2 = 1 then round(cast({{ value }} as double), {{ places }})
        else cast(format_number(cast({{ value }} as double), '0.{{ '0' * places }}') as double)
    end
{%- endmacro %}


{# `alias.a, alias.b` #}
{% macro columns_of(alias, columns) -%}
    {% for column in columns %}{{ alias }}.{{ column }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}


{# `left.a = right.a and left.b = right.b` #}
{% macro same_keys(left, right, keys, operator='=') -%}
    {% for key in keys %}{{ left }}.{{ key }} {{ operator }} {{ right }}.{{ key }}{{ ' and ' if not loop.last }}{% endfor %}
{%- endmacro %}


{# A sum of money. Summed as decimals, so that the order of the rows cannot change the last digit. #}
{% macro total_money(amount) -%}
    cast(sum(try_cast({{ amount }} as decimal(18, 4))) as double)
{%- endmacro %}


{% macro whole_quotient(dividend, divisor) %}
    {{ return(adapter.dispatch('whole_quotient', 'adherence')(dividend, divisor)) }}
{% endmacro %}

{% macro default__whole_quotient(dividend, divisor) %}divide({{ dividend }}, {{ divisor }}){% endmacro %}

{% macro spark__whole_quotient(dividend, divisor) %}div({{ dividend }}, {{ divisor }}){% endmacro %}


{# A sum of doubles, or one over a window, that the order of the rows cannot change. #}
{% macro exact_sum(value, window=none) -%}
    cast(sum(cast({{ value }} as decimal(38, 10))){{ ' over ' ~ window if window }} as double)
{%- endmacro %}


{# In a select list: the columns that the model's YAML declares. #}
{% macro declared_columns() -%}
    {{ model.columns | join(', ') if execute else 'null' }}
{%- endmacro %}
