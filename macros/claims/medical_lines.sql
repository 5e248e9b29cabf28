{# Not a CTE, which would be stored whole to be read twice. `people` is a CTE with person_id, to which the lines are limited. #}
{% macro usable_medical_lines(people=none) -%}
    (
        select * from {{ ref('stg_medical_claim') }} as staged
        {% if people %}semi join {{ people }} on staged.person_id = {{ people }}.person_id{% endif %}
        where rejection_reason is null
    )
{%- endmacro %}


{% macro line_number() %}{{ without_leading_zeros('claim_line_number') }}{% endmacro %}


{# A hash of all that a line says, but for its ids, its status and the sign of its amounts, or the amounts altogether. #}
{% macro line_details(with_amounts=true) %}
    {% set skipped = ['person_id', 'claim_id', 'original_claim_id', 'claim_line_number', 'claim_status', 'processed_at'] %}
    {% set details = [] %}
    {% for column in input_columns('medical_claim') if column not in skipped and (with_amounts or not column.endswith('_amount')) %}
        {% do details.append('abs(' ~ column ~ ')' if column.endswith('_amount') else column) %}
    {% endfor %}
    {{ return(row_hash(details or ['claim_start_date'])) }}
{% endmacro %}


{# The least that a date is moved by a slip in its year, allowing for a few days of a stay. #}
{% macro about_a_year() %}{{ return(360) }}{% endmacro %}


{# Whether two dates of one bill are over five years apart, or whole years and under 30 days. #}
{% macro looks_like_year_slip(first, last) -%}
    {%- set days = '(' ~ to_day(last) ~ ' - ' ~ to_day(first) ~ ')' -%}
    case when {{ days }} >= 365 then {{ days }} > 1826 or {{ days }} % 365 < 30 and year({{ last }}) > year({{ first }}) else false end
{%- endmacro %}
