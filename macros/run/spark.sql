{# A run on Spark. Jinja cannot reach Python there, so `adherence spark` checks the settings and loads the files
   first, and describes the job in a var. #}

{% macro is_spark() %}
    {{ return(target.type == 'spark') }}
{% endmacro %}


{% macro start_on_spark() %}
    {% if not job().marts_folder %}
        {% do refuse('On Spark, build with `adherence spark INPUT`, which checks the settings before it runs dbt.') %}
    {% endif %}
    {% do refuse_if(
        "select 'Set spark.sql.session.timeZone to UTC in the profile, so that no clock change moves a time.'"
        ~ " where current_timezone() not in ('UTC', 'Etc/UTC')"
    ) %}
{% endmacro %}


{# A pre-hook for a model with dozens of nested steps. Spark resolves names a step at a time, and by default gives up
   after 100 passes. #}
{% macro allow_deep_query() %}
    {{ return('set spark.sql.analyzer.maxIterations = 1000' if is_spark() else '') }}
{% endmacro %}


{# After a run in which nothing failed, writes each stored mart as Parquet, with the few other models that the
   statistical models and the printed summary read. #}
{% macro hand_over(results) %}
    {% set also = [
        'pdc_monthly', 'int_current_members', 'int_cap_intervals', 'stg_subjects', 'int_contacts',
        'int_forecast_years', 'int_forecast_members', 'int_star_contracts', 'int_star_cut_points',
        'int_calendar', 'int_periods', 'int_medical_periods', 'int_products', 'int_product_ingredients', 'int_cap_openings',
        'int_eligibility', 'int_extract_ends', 'int_claim_days', 'int_years',
    ] %}
    {% if not results | selectattr('status', 'in', ['error', 'fail', 'skipped']) | list %}
        {% for node in results | map(attribute='node') if node.resource_type == 'model' %}
            {% if node.name in also or node.config.schema == 'marts' and node.config.materialized == 'table' %}
                {% do run_query(
                    'insert overwrite directory ' ~ text_literal(job().marts_folder ~ '/' ~ node.name)
                    ~ ' using parquet select * from ' ~ node.relation_name
                ) %}
            {% endif %}
        {% endfor %}
    {% endif %}
{% endmacro %}
