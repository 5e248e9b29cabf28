{# One kind of result from a Python model, with the columns and types that the calling model's YAML declares.
   A model that adds columns of its own lists in `only` those that come from the fit.
   The Python model has no column for a kind of which no fit gave rows, and no table if dbt only compiles. #}
{% macro unpack_results(packed, kind, only=none) %}
    {% set has_rows = execute and load_cached_relation(packed) and kind in get_columns_in_query('select * from ' ~ packed) %}
    select
        {%- for column in model.columns.values() if only is none or column.name in only %}
            {%- set name = adapter.quote(column.name) %}
            {%- set value = 'analysis' if column.name == 'analysis' else 'item.' ~ name if has_rows else 'null' %}
            cast({{ value }} as {{ column.data_type }}) as {{ name }}{{ ',' if not loop.last }}
        {%- else %}
            *
        {%- endfor %}
    from (select analysis, unnest({{ adapter.quote(kind) if has_rows else '[]' }}) as item from {{ packed }}) as unpacked
{% endmacro %}
