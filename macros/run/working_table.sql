{# `table` and `view`, for this project's own DuckDB target. dbt's build beside the old relation and swap the two, to
   spare readers. The working file has no readers, and that would cost time on every model and twice the disk on large
   ones. The start of a refresh has dropped what is to be rebuilt. A project that installs this one keeps dbt's. #}
{% materialization table, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {% set relation = this.incorporate(type='table') %}
    {% call statement('main', language=model.language) %}{{ begin_in_place(relation) }}{% endcall %}
    {{ return(end_in_place(relation)) }}
{% endmaterialization %}


{% materialization view, adapter='duckdb' %}
    {% set relation = this.incorporate(type='view') %}
    {% call statement('main') %}{{ begin_in_place(relation) }}{% endcall %}
    {{ return(end_in_place(relation)) }}
{% endmaterialization %}


{# Runs the pre-hooks, and returns the code that creates the relation. A user's own mart needs no contract. #}
{% macro begin_in_place(relation) %}
    {% if not is_embedded() %}
        {% do drop_relation_if_exists(load_cached_relation(this)) %}
    {% endif %}
    {% if pre_hooks %}
        {% do run_hooks(pre_hooks, inside_transaction=false) %}
        {% do run_hooks(pre_hooks) %}
    {% endif %}
    {% if model.language == 'sql' and not model.columns.values() | selectattr('data_type') | list %}
        {{ return('create ' ~ relation.type ~ ' ' ~ relation ~ ' as (' ~ compiled_code ~ '\n)') }}
    {% elif relation.is_view %}
        {{ return(create_view_as(relation, compiled_code)) }}
    {% endif %}
    {{ return(create_table_as(false, relation, compiled_code, model.language)) }}
{% endmacro %}


{% macro end_in_place(relation) %}
    {% do run_hooks(post_hooks) %}
    {% do adapter.commit() %}
    {% do run_hooks(post_hooks, inside_transaction=false) %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}
