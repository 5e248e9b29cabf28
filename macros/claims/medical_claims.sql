{# What a line cost: the allowed amount, or the paid amount where that is blank or left at zero. #}
{% macro line_cost() -%}
    coalesce(nullif(allowed_amount, 0), paid_amount, allowed_amount)
{%- endmacro %}


{# inpatient or snf for a line of a facility's bill for a stay, and otherwise null. #}
{% macro stay_type() -%}
    case
        when left(bill_type_code, 2) in ('11', '41') then 'inpatient'
        when left(bill_type_code, 2) in ('18', '21', '28') then 'snf'
        when bill_type_code != '' or claim_type in ('professional', 'outpatient', 'hospice') then null
        when claim_type in ('inpatient', 'snf') then claim_type
        when admission_date is not null and place_of_service_code = '31' then 'snf'
        when admission_date is not null and coalesce(place_of_service_code, '21') in ('21', '51', '61') then 'inpatient'
        when revenue_center_code between '0100' and '0219' and revenue_center_code not like '01_5' then 'inpatient'
    end
{%- endmacro %}


{% macro is_facility_line() -%}
    coalesce(
        claim_type in ('institutional', 'inpatient', 'outpatient', 'snf', 'hospice')
        or claim_type is distinct from 'professional' and (bill_type_code != '' or revenue_center_code is not null),
        false
    )
{%- endmacro %}


{# An aggregate: the text on the row with the greatest whole number `rank`, among rows that have one.
   Unlike max_by, it settles ties, by taking the greatest text. #}
{% macro text_at_max(text, rank) -%}
    substr(max(cast(2000000000000 + ({{ rank }}) as string) || {{ text }}), 14)
{%- endmacro %}


{# An aggregate: the patient's status on the bill that ends last. On one day, death is last and "still a patient" first. #}
{% macro final_disposition(end_day) -%}
    {{ text_at_max(
        'discharge_disposition_code',
        '4 * ' ~ end_day ~ ' + case when ' ~ is_death_status('discharge_disposition_code')
        ~ " then 3 when discharge_disposition_code = '30' then 0 when discharge_disposition_code = '02' then 1 else 2 end"
    ) }}
{%- endmacro %}


{# Joins each row of `events`, which has person_key, to its row of int_member_spans. Others are dropped. #}
{% macro join_member_spans(events, day) -%}
    inner join {{ ref('int_member_spans') }} as spans
        on {{ events }}.person_key = spans.person_key and {{ events }}.{{ day }} between spans.start_day and spans.end_day
{%- endmacro %}


{# A join condition: `day` lies in a row of int_periods. Comparing years lets the engine use a hash join. #}
{% macro in_period(day, periods) -%}
    {%- if setting('period_start') -%}
        {{ day }} between {{ periods }}.period_start_day and {{ periods }}.period_end_day
    {%- else -%}
        year({{ to_date(day) }}) = year({{ periods }}.period_start)
    {%- endif -%}
{%- endmacro %}


{# 20 is "expired", and 40 to 42 are the same under hospice care. #}
{% macro is_death_status(code) -%}
    {{ code }} in ('20', '40', '41', '42')
{%- endmacro %}
