{# Use and cost, as a cohort counts them both before and after its index date. #}

{# One row for each emergency visit, hospital stay and medical line: person_key, start_day, end_day, kind and cost. #}
{% macro care_events() %}
    select person_key, visit_day as start_day, visit_day as end_day, 'ed_visit' as kind, cast(null as double) as cost
    from {{ ref('int_ed_visits') }}
    union all
    select person_key, start_day, end_day, 'admission' as kind, cast(null as double) as cost
    from {{ ref('int_inpatient_stays') }}
    union all
    select person_key, start_day, end_day, 'line' as kind, {{ line_cost() }} as cost
    from {{ ref('int_medical_lines') }}
{% endmacro %}


{# Aggregates over some of those: ed_visits, admissions and medical_cost. #}
{% macro care_totals(events) -%}
    cast(count(case when {{ events }}.kind = 'ed_visit' then 1 end) as int) as ed_visits,
    cast(count(case when {{ events }}.kind = 'admission' then 1 end) as int) as admissions,
    {{ total_money(events ~ '.cost') }} as medical_cost
{%- endmacro %}


{# A join condition: a person's row is dated in one of their `windows` before an index day. #}
{% macro in_baseline(rows, day) -%}
    {{ rows }}.person_key = windows.person_key and {{ rows }}.{{ day }} between windows.baseline_day and windows.index_day - 1
{%- endmacro %}


{% macro has_amounts(input_name) %}
    {{ return(supplies(input_name, money_columns())) }}
{% endmacro %}
