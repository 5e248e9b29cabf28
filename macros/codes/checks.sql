{# Says which sets the user's rows replace and which they add, so that a misspelt name is noticed. #}
{% macro report_value_sets() %}
    {% set shipped %}(select value_set from {{ ref('shipped_value_sets') }} union all {{ measure_value_sets() }}){% endset %}
    {% if execute and has_input('value_sets') %}
        {% set sets %}
            select own.value_set, count(shipped.value_set) > 0 as replaces
            from (select distinct value_set from {{ this }} where not is_shipped) as own
            left join {{ shipped }} as shipped on own.value_set = shipped.value_set
            group by own.value_set
            order by own.value_set
        {% endset %}
        {% set found = run_query(sets) %}
        {% for verb, rows in [('replaces', found | selectattr(1)), ('adds', found | rejectattr(1))] %}
            {% set names = rows | map(attribute=0) | list %}
            {% if names %}
                {% set others = ' and {} more'.format(names | length - 10) if names | length > 10 else '' %}
                {% do say('value_sets ' ~ verb ~ ' ' ~ names[:10] | join(', ') ~ others ~ ' (see marts.value_sets)') %}
            {% endif %}
        {% endfor %}
    {% endif %}
{% endmacro %}
