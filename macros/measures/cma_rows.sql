{# The fills that go into `cma_values`, and the marts that come out of it. #}

{# Adds run_out_day to rows of int_cma_fills' shape, with carry-over among those of the same `keys` and chain,
   which must be an unbroken part of their sequence.
   fill_day and days_supply count doses and not days, so the ordinary shift rescales what is left at a new dose. #}
{% macro carry_over(fills, keys) %}
    select *, dispensed_day + {{ ratio('end_day + 1 - fill_day', 'dose') }} as run_out_day
    from ({{ place_supply(fills, keys + ['chain']) }}) as shifted
{% endmacro %}


{% macro cma_fill_columns() %}
    {{ return([
        'fill_number', 'chain', 'dispensed_day', 'next_day', 'supplied_days', 'supplied_on_day', 'dose', 'fill_day', 'days_supply',
        'supply_before',
    ]) }}
{% endmacro %}


{# A CMA mart from the CTE `measured`, which `cma_values` made. `columns` go after the person and class. #}
{% macro cma_mart(columns=[]) %}
    select
        persons.person_id,
        classes.drug_class,
        {% for column in columns %}{{ column }},{% endfor %}
        {{ to_date('measured.window_start_day') }} as window_start,
        {{ to_date('measured.close_day - 1') }} as window_end,
        measured.close_day = measured.planned_close_day and measured.window_start_day >= calendar.data_start_day
        and spans.person_key is not null as is_complete,
        {{ columns_of('measured', ['fills', 'gap_days', 'days_left_over']) }}
        {% for number in range(1, 10) %}, measured.cma{{ number }}{% endfor %}
    from measured
    inner join {{ ref('int_persons') }} as persons on measured.person_key = persons.person_key
    inner join {{ ref('int_drug_classes') }} as classes on measured.class_key = classes.class_key
    cross join {{ ref('int_calendar') }} as calendar
    left join {{ ref('int_enrollment_spans') }} as spans
        on
            measured.person_key = spans.person_key
            and spans.start_day <= measured.window_start_day and spans.end_day >= measured.close_day - 1
    where measured.close_day > measured.window_start_day
{% endmacro %}
