{# The terms that a user's model may have, and the members that each applies to. #}
{% macro adjustment_terms() %}
    {% set terms = {'intercept': 'true'} %}
    {% for band in ['18-54', '55-64', '65-69', '70-74', '75-79', '80+'] %}
        {% do terms.update({'age_' ~ band | replace('-', '_') | replace('+', '_plus'): "age_band = '" ~ band ~ "'"}) %}
    {% endfor %}
    {% do terms.update({'male': 'male = 1', 'female': 'male = 0', 'low_income': 'low_income = 1', 'disabled': 'disabled = 1'}) %}
    {{ return(terms) }}
{% endmacro %}
