{# One row: begin_day, the first day on which a missing fill means that nothing was filled. A feed too thin to tell
   reaches back for ever, and without any fills it is the end of time. #}
{% macro fills_begin() %}
    select coalesce(min(least(reaches.first_day, dates.data_start_day)), {{ open_end_day() }}) as begin_day
    from ({{ claim_reaches() }}) as reaches
    cross join {{ ref('int_calendar') }} as dates
    where reaches.input = 'pharmacy_claim'
{% endmacro %}


{# The years that began over a week before the fills do: calendar_year and fills_begin_on. Everyone in such a year looks
   like a late starter with few days to miss, so its rates are too high. #}
{% macro late_years() %}
    select years.calendar_year, {{ to_date('fills.begin_day') }} as fills_begin_on
    from {{ ref('int_years') }} as years
    inner join ({{ fills_begin() }}) as fills on fills.begin_day > years.year_start_day + 7
    where fills.begin_day < {{ open_end_day() }}
{% endmacro %}
