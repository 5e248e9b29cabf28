{# One bad row stops the run, because a model that lacks a term gives wrong rates that look right. #}
{{ config(post_hook="{{ adherence.refuse_first_problem('adjustment_coefficients', this) }}") }}

{% set terms = ['overall_rate'] + adjustment_terms() | list %}

with given as (
    {{ input('adjustment_coefficients') }}
),

standard as (
    select
        *,
        {{ value_set_name('measure') }} as measure_name,
        {{ value_set_name("replace(term, '+', ' plus')") }} as term_name,
        case {{ replace_all('upper(plan_type)', '[^A-Z]', '') }} when 'MAPD' then 'MA-PD' when 'PDP' then 'PDP' end as type_name
    from given
),

counted as (
    select
        *,
        count(*) over (partition by measure_name, measurement_year, type_name, term_name) as repeats,
        count(case when term_name in ('intercept', 'overall_rate') then 1 end)
            over (partition by measure_name, measurement_year, type_name) as needed_terms
    from standard
)

select
    counted.row_key,
    counted.source_file,
    counted.row_number,
    counted.measure_name as measure,
    counted.measurement_year,
    counted.type_name as plan_type,
    counted.term_name as term,
    counted.coefficient,
    case
        when counted.row_problem is not null then counted.row_problem
        when measures.measure is null then 'the measure must be statins, ras_antagonists or diabetes'
        when not {{ is_among("coalesce(counted.term_name, '?')", terms) }} or counted.term_name = ''
            then 'the term must be one of {{ terms | join(", ") }}'
        when coalesce(abs(counted.coefficient), 99) > 20 then 'the coefficient must be a number from -20 to 20, in log odds'
        when counted.term_name = 'overall_rate' and not (counted.coefficient > 0 and counted.coefficient <= 1)
            then 'overall_rate must be a proportion, such as 0.88'
        when counted.measurement_year not between 1900 and 2199 then 'measurement_year must have four digits'
        when counted.plan_type is not null and counted.type_name is null then 'plan_type must be MA-PD, PDP or blank'
        when counted.repeats > 1 then 'the term is given twice for one measure, year and plan type'
        when counted.needed_terms < 2 then 'each measure, year and plan type needs the terms intercept and overall_rate'
    end as problem,
    -- No row is set aside: a problem stops the run.
    cast(null as string) as rejection_reason
from counted
left join {{ ref('part_d_measures') }} as measures on counted.measure_name = measures.measure
