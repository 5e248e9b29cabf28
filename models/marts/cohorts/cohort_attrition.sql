{% set rows = [] %}
{% for cohort in cohort_definitions() %}
    {% for place, rule in cohort_rules(cohort).items() %}
        {% do rows.append([cohort.key, cohort.name, place, rule]) %}
    {% endfor %}
{% endfor %}

with steps as (
    {{ literal_rows({'cohort_key': 'int', 'cohort': 'string', 'place': 'int', 'rule': 'string'}, rows) }}
),

failures as (
    select cohort_key, failed_step, count(*) as people
    from {{ ref('int_cohort_people') }}
    group by cohort_key, failed_step
),

counted as (
    select
        {{ columns_of('steps', ['cohort', 'place', 'rule']) }},
        cast(coalesce(sum(case when failures.failed_step <= steps.place then 0 else failures.people end), 0) as int) as people,
        cast(coalesce(sum(case when failures.failed_step = steps.place then failures.people end), 0) as int) as removed
    from steps
    left join failures on steps.cohort_key = failures.cohort_key
    group by {{ columns_of('steps', ['cohort', 'place', 'rule']) }}
)

-- The reach of the claims is not a rule that the study chose, so it is a step only where it removes someone.
select cohort, cast(row_number() over (partition by cohort order by place) as int) as step, rule, people, removed
from counted
where place != {{ cohort_steps().reach }} or removed > 0
