{# The years that began over a week before the fills do: calendar_year and fills_begin_on. Everyone in such a year looks
   like a late starter with few days to miss, so its rates are too high. A feed too thin to tell has none. #}
{% macro late_years() %}
    select years.calendar_year, {{ to_date('least(reaches.first_day, calendar.data_start_day)') }} as fills_begin_on
    from {{ ref('int_years') }} as years
    cross join {{ ref('int_calendar') }} as calendar
    inner join ({{ claim_reaches() }}) as reaches on least(reaches.first_day, calendar.data_start_day) > years.year_start_day + 7
    where reaches.input = 'pharmacy_claim'
{% endmacro %}
