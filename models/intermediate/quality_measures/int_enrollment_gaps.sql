-- The days without drug cover from one payer, without it from any (a null payer), and without medical cover.
-- Gaps that start after as_of_date are left out.
{% set first_day, last_day = -open_end_day(), open_end_day() %}

{% for spans, payer, is_medical in [
    (ref('int_payer_spans'), 'payer', 'false'), (ref('int_enrollment_spans'), none, 'false'), (ref('int_medical_spans'), none, 'true'),
] %}
    {% set in_order = '(partition by person_key' ~ (', payer' if payer else '') ~ ' order by start_day)' %}
    -- There is a gap before each span, and one after the last.
    select
        gaps.person_key,
        {{ payer or 'cast(null as string)' }} as payer,
        {{ is_medical }} as is_medical,
        gaps.gap_start_day as start_day,
        gaps.gap_end_day as end_day
    from (
        select
            spans.*,
            case when sides.is_before then coalesce(spans.previous_end_day + 1, {{ first_day }}) else spans.end_day + 1 end
                as gap_start_day,
            case when sides.is_before then spans.start_day - 1 when spans.next_start_day is null then {{ last_day }} end as gap_end_day
        from (
            select *, lag(end_day) over {{ in_order }} as previous_end_day, lead(start_day) over {{ in_order }} as next_start_day
            from {{ spans }}
        ) as spans
        cross join (select {{ each_of(['true', 'false']) }} as is_before) as sides
    ) as gaps
    inner join {{ ref('int_calendar') }} as calendar on gaps.gap_start_day <= calendar.as_of_day
    where gaps.gap_start_day <= gaps.gap_end_day
    {% if not payer %}
        union all
        select persons.person_key, null as payer, {{ is_medical }} as is_medical, {{ first_day }} as start_day, {{ last_day }} as end_day
        from {{ ref('int_persons') }} as persons
        anti join {{ spans }} as spans on persons.person_key = spans.person_key
    {% endif %}
    {{ 'union all' if not loop.last }}
{% endfor %}
