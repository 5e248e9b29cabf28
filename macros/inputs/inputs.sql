{# An input with every declared column, typed, and null where the user has none. It also has row_key
   (unique, and rising in reading order), source_file, row_number, row_problem (why the row is malformed),
   file_series (equal for files whose names show that they were sent in reading order, and below zero for a table,
   whose rows have no order) and file_date (in the name). #}
{% macro input(name) %}
    {% do source('input', name) %}
    {% do ref('stg_person_links') if name != 'person_links' %}
    {% set table = input_table(name) %}
    {% if not execute %}
        {{ return('select 1') }}
    {% endif %}
    {% set supplied = input_columns(name) %}
    {% set declared = declared_input(name).columns.values() | list %}
    {% set rows %}
    select
        {% for column in declared %}
            {% if column.name not in supplied %}
                cast(null as {{ column.data_type }})
            {% elif given_codes(name, column.name) %}
                {{ coded_column(name, column) }}
            {% elif table %}
                {{ typed_column(supplied[column.name], column.data_type) }}
            {% elif column.data_type == 'timestamp' %}
                {#- Spark reads it from Parquet as a type of its own, timestamp_ntz. #}
                cast({{ column.name }} as timestamp)
            {% else %}
                {{ column.name }}
            {% endif %} as {{ column.name }},
        {% endfor %}
        {% if table %}
            {{ unique_row_key() }} as row_key,
            {{ text_literal(setting('input_tables')[name]) }} as source_file,
            cast(null as bigint) as row_number,
            -1 as file_series,
            cast(null as date) as file_date,
            case when false then cast(null as string)
                {% for column in declared if column.name in supplied and column.data_type != 'string'
                    and not given_codes(name, column.name) %}
                    when {{ typed_column(supplied[column.name], 'string') }} is not null
                        and {{ typed_column(supplied[column.name], column.data_type) }} is null
                        then '{{ column.name }} is unreadable'
                {% endfor %}
            end as row_problem
            from {{ table }} as given
        {% elif supplied %}
            row_key, source_file, row_number, file_series, file_date, row_problem
            from {{ loaded_rows(name) }}
            where not {{ is_left_out() }}
        {% else %}
            cast(null as bigint) as row_key,
            cast(null as string) as source_file,
            cast(null as bigint) as row_number,
            cast(null as int) as file_series,
            cast(null as date) as file_date,
            cast(null as string) as row_problem
            from (select 1 as one) as nothing
            where false
        {% endif %}
    {% endset %}
    {{ with_current_ids(name, rows) }}
{% endmacro %}


{# A column for which the setting `values` gives codes. Files hold it as text, even if it is a flag. #}
{% macro coded_column(name, column) %}
    {% set table = input_table(name) %}
    {% set written = typed_column(input_columns(name)[column.name], 'string') if table else column.name %}
    {% set text = translated(written, given_codes(name, column.name)) %}
    {% if column.data_type != 'boolean' %}
        {{ return(text) }}
    {% endif %}
    {% set rows = table ~ ' as given where true' if table else loaded_rows(name) ~ ' where row_problem is null' %}
    {% do refuse_unlisted_flags(name, column.name, text, rows) %}
    {{ return(read_flag(text)) }}
{% endmacro %}


{# Whether a loaded row is a record that its layout leaves out, and only counts. #}
{% macro is_left_out() %}coalesce(row_problem like 'left out: %', false){% endmacro %}


{% macro loaded_rows(name) %}
    {{ return(job().files[name] if is_spark() else source('input', name)) }}
{% endmacro %}


{% macro declared_input(name) %}
    {{ return(graph.sources.get('source.adherence.input.' ~ name)) }}
{% endmacro %}


{% macro typed_column(column, data_type) -%}
    {%- if data_type == 'string' -%}
        nullif(trim(cast(given.{{ adapter.quote(column) }} as string)), '')
    {%- elif data_type in ['date', 'timestamp'] -%}
        {{ read_time('given.' ~ adapter.quote(column), data_type) }}
    {%- else -%}
        try_cast(given.{{ adapter.quote(column) }} as {{ data_type }})
    {%- endif -%}
{%- endmacro %}


{# The user's own model (a bare name) or table (a name with a dot) for an input. #}
{% macro input_table(name) %}
    {% set table = none if is_embedded() else (setting('input_tables') or {}).get(name) %}
    {{ return(ref(table) if table and '.' not in table else table) }}
{% endmacro %}


{% macro has_input(name) %}
    {{ return(name in job().inputs or name in (setting('input_tables') or {})) }}
{% endmacro %}


{# The columns that the user supplies for an input: our name to theirs. #}
{% macro input_columns(name) %}
    {% if not execute %}
        {{ return({}) }}
    {% endif %}
    {% set known = job().inputs %}
    {% if name not in known and name in setting('input_tables') %}
        {{ return(match_table_columns(name)) }}
    {% endif %}
    {% set columns = known.get(name, []) %}
    {{ return(dict(zip(columns, columns))) }}
{% endmacro %}


{# Whether the user supplies any of these columns of an input. #}
{% macro supplies(name, columns) %}
    {{ return(columns | select('in', input_columns(name)) | list != []) }}
{% endmacro %}


{# Each input that has a staging model, with the model that gives `outcome` for its rows that are
   neither rejected nor used. #}
{% macro staged_inputs() %}
    {{ return({
        'eligibility': 'int_eligibility_exceptions',
        'person_links': none,
        'pharmacy_claim': 'int_pharmacy_exceptions',
        'medical_claim': 'int_medical_exceptions',
        'prescriptions': 'int_prescription_exceptions',
        'drug_map': none,
        'drug_directory': none,
        'value_sets': none,
        'adjustment_coefficients': none,
        'cut_points': none,
        'interventions': none,
        'reference_results': none,
        'openings': 'int_cap_exceptions',
        'monitoring_periods': none,
        'monitoring_gaps': none,
        'subjects': none,
    }) }}
{% endmacro %}
