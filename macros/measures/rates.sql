{# The upper (`side` 1) or lower (-1) end of Wilson's 95% score interval. #}
{% macro wilson_limit(rate, cases, side) -%}
    {%- set z = 1.959963984540054 -%}
    case
        when {{ rate }} = {{ 1 if side > 0 else 0 }} then {{ rate }}
        else (
            {{ rate }} * {{ cases }} + {{ z * z / 2 }}e0
            + {{ side * z }}e0 * sqrt({{ cases }} * {{ rate }} * (1 - {{ rate }}) + {{ z * z / 4 }}e0)
        ) / ({{ cases }} + {{ z * z }}e0)
    end
{%- endmacro %}


{# The columns rate, rate_lower and rate_upper. #}
{% macro rate_with_interval(numerator, denominator) -%}
    {%- set rate = '(' ~ ratio(numerator, denominator) ~ ')' -%}
    {{ rate }} as rate,
    {{ wilson_limit(rate, denominator, -1) }} as rate_lower,
    {{ wilson_limit(rate, denominator, 1) }} as rate_upper
{%- endmacro %}


{# `results` summed for each payer, measure and year: denominator, numerator, excluded, is_year_to_date and fills_begin_late.
   `is_met` is the column that says who is in the numerator. #}
{% macro measure_counts(results, is_met) %}
    select
        results.payer,
        results.measure,
        results.measurement_year,
        count(case when results.exclusion_reason is null then 1 end) as denominator,
        count(case when results.exclusion_reason is null and results.{{ is_met }} then 1 end) as numerator,
        count(results.exclusion_reason) as excluded,
        max(calendar.as_of_date) < make_date(results.measurement_year, 12, 31) as is_year_to_date,
        count(late.calendar_year) > 0 as fills_begin_late
    from {{ results }} as results
    cross join {{ ref('int_calendar') }} as calendar
    left join ({{ late_years() }}) as late on results.measurement_year = late.calendar_year
    group by results.payer, results.measure, results.measurement_year
{% endmacro %}
