{# The Part D measures as they stood on earlier days. No fill or stay moves supply into the days before it, so a
   run as of any day would have found the same gaps up to that day as today's run finds. #}

{# The days on which the measures are taken: each month end, and the as-of date's day in every year that can be
   compared with its own. #}
{% macro checkpoints() %}
    select
        calendar_year,
        year_start_day,
        year_end_day,
        through_day,
        bool_or(is_month_end) as is_month_end,
        bool_or(not is_month_end) as is_as_of_day
    from (
        select
            months.*,
            kinds.is_month_end,
            {# The cap makes 29 February the 28th in other years. #}
            {{ to_day('months.month_start') }} - 1
            + least(day(last_day(months.month_start)), case when kinds.is_month_end then 31 else day(calendar.as_of_date) end)
                as through_day,
            calendar.as_of_day
        from (
            select *, make_date(calendar_year, month_number, 1) as month_start
            from (select *, {{ each_number(1, 12) }} as month_number from {{ ref('int_years') }}) as numbered
        ) as months
        cross join {{ ref('int_calendar') }} as calendar
        cross join (select true as is_month_end union all select false as is_month_end) as kinds
        left join ({{ late_years() }}) as late on months.calendar_year = late.calendar_year
        where
            kinds.is_month_end
            or months.month_number = month(calendar.as_of_date)
            and (late.calendar_year is null or months.calendar_year = year(calendar.as_of_date))
    ) as days
    where through_day <= as_of_day
    group by calendar_year, year_start_day, year_end_day, through_day
{% endmacro %}


{# Fills that take a member out of a measure, such as insulin: plan_year_key, measure, excluding_group and fill_day. #}
{% macro excluding_fills() %}
    {# These few fills are picked out first, so that only they are joined to enrollment. #}
    with excluding as (
        select distinct fills.person_key, fills.payer, fills.fill_day, products.measure, products.excluding_group
        from {{ ref('int_fills') }} as fills
        inner join (
            select distinct ingredients.product_key, measures.measure, measures.excluding_group
            from {{ ref('int_product_ingredients') }} as ingredients
            inner join {{ ref('part_d_measures') }} as measures on ingredients.drug_group = measures.excluding_group
        ) as products on fills.product_key = products.product_key
    )

    {{ in_plan_years('excluding') }}
{% endmacro %}


{# The supply of those `courses` that have stays, with what was banked in them: plan_year_key, class_key, start_day
   and end_day. The runs include the stay days. #}
{% macro credited_supply(courses) %}
    {% set unit = ['plan_year_key', 'class_key'] %}
    {% set supply %}(
        select {{ columns_of('supply', unit) }}, supply.start_day, supply.end_day
        from {{ ref('int_part_d_supply') }} as supply
        semi join {{ courses }} as credited on {{ same_keys('supply', 'credited', unit) }} and credited.stay_days > 0
    ) as with_stays{% endset %}
    {{ credit_stays('(' ~ merge_intervals(supply, unit) ~ ') as covered', '(' ~ course_stays(courses) ~ ') as stays', unit) }}
{% endmacro %}


{# The stay days that are taken out of `courses`, in the same columns. #}
{% macro course_stays(courses) %}
    select
        stayed.plan_year_key,
        stayed.class_key,
        greatest(stays.start_day, stayed.index_day) as start_day,
        least(stays.end_day, stayed.measured_end_day) as end_day
    from {{ ref('int_stay_days') }} as stays
    inner join {{ courses }} as stayed
        on stays.person_key = stayed.person_key and stays.end_day >= stayed.index_day and stays.start_day <= stayed.measured_end_day
    where stayed.stay_days > 0
{% endmacro %}


{# An aggregate over rows of int_part_d_gaps, named `gaps`: its stay days, or its uncovered days, in a range. #}
{% macro gap_days(first_day, last_day, in_stays=false) -%}
    cast(sum(
        case when {{ 'not' if not in_stays }} gaps.is_stay then {{ overlap_days('gaps.start_day', 'gaps.end_day', first_day, last_day) }} else 0 end
    ) as int)
{%- endmacro %}


{# Whether a member is in a denominator on a day. Either of the other days is null if it never comes. #}
{% macro is_counted_on(day, entry_day, exit_day) -%}
    {{ entry_day }} <= {{ day }} and coalesce({{ exit_day }} > {{ day }}, true)
{%- endmacro %}
