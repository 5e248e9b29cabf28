{# A string literal. Every setting or name that comes from the user goes into SQL through this. #}
{% macro text_literal(value) %}{{ return(adapter.dispatch('text_literal', 'adherence')(value | string)) }}{% endmacro %}

{% macro default__text_literal(value) %}{{ return("'" ~ value | replace("'", "''") ~ "'") }}{% endmacro %}

{# Spark would fill in `${name}` even inside quotes. #}
{% macro spark__text_literal(value) %}
    {{ return("'" ~ value | replace('\\', '\\\\') | replace("'", "\\'") | replace('${', '$\\{') ~ "'") }}
{% endmacro %}


{% macro matches(text, pattern) %}
    {{ return(adapter.dispatch('matches', 'adherence')(text, adherence.text_literal('^(?:' ~ pattern ~ ')$'))) }}
{% endmacro %}

{% macro default__matches(text, pattern) %}regexp_matches({{ text }}, {{ pattern }}){% endmacro %}

{% macro spark__matches(text, pattern) %}regexp_like({{ text }}, {{ pattern }}){% endmacro %}


{% macro replace_all(text, pattern, replacement) %}
    {{ return(adapter.dispatch('replace_all', 'adherence')(text, text_literal(pattern), text_literal(replacement))) }}
{% endmacro %}

{% macro default__replace_all(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ pattern }}, {{ replacement }}, 'g')
{%- endmacro %}

{% macro spark__replace_all(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ pattern }}, {{ replacement }})
{%- endmacro %}


{# An aggregate: the values in order, with commas between. dbt.listagg ignores its order on Spark. #}
{% macro sorted_list(text) %}{{ return(adapter.dispatch('sorted_list', 'adherence')(text)) }}{% endmacro %}

{% macro default__sorted_list(text) %}string_agg({{ text }}, ', ' order by {{ text }}){% endmacro %}

{% macro spark__sorted_list(text) %}nullif(array_join(sort_array(collect_list({{ text }})), ', '), ''){% endmacro %}


{# Puts back the leading zeros of a code. lpad alone would also cut a longer one short. #}
{% macro zero_pad(code, width) -%}
    case when length({{ code }}) < {{ width }} then lpad({{ code }}, {{ width }}, '0') else {{ code }} end
{%- endmacro %}


{# Trimming is slow, so only text that starts with a zero is trimmed. #}
{% macro without_leading_zeros(text) -%}
    case when {{ text }} like '0%' then trim(leading '0' from {{ text }}) else {{ text }} end
{%- endmacro %}
