{# One bad row stops the run, because a list that lacks a code gives wrong numbers that look right. #}
{{ config(post_hook="{{ adherence.refuse_first_problem('value_sets', this) }}") }}

with given as (
    {{ input('value_sets') }}
),

named as (
    select
        *,
        {{ value_set_name('value_set') }} as set_name,
        case
            {% for name, system in code_systems().items() %}
                when {{ matches(replace_all('lower(code_system)', '[^a-z0-9]', ''), system.names) }} then '{{ name }}'
            {% endfor %}
        end as system_name
    from given
),

standard as (
    select *, coalesce({{ standard_code('system_name', 'code') }}, '') as standard_code
    from named
)

select
    row_key,
    source_file,
    row_number,
    set_name as value_set,
    system_name as code_system,
    standard_code as code,
    coalesce(source, source_file) as source,
    case
        when row_problem is not null then row_problem
        when coalesce(set_name, '') = '' then 'value_set is missing'
        when code_system is null then 'code_system is missing'
        when code is null then 'code is missing'
        when system_name is null
            then 'the code system ' || left(code_system, 60) || ' is unknown. Use one of {{ code_systems() | join(", ") }}'
        {% for name, system in code_systems().items() %}
            when system_name = '{{ name }}' and not {{ matches('standard_code', system.codes) }}
                then 'the code is not valid in {{ name }}. Write {{ system.form }}'
        {% endfor %}
        when
            system_name in ('icd9', 'icd10') and contains(standard_code, '-') and (
                length(split_part(standard_code, '-', 1)) != length(split_part(standard_code, '-', 2))
                or split_part(standard_code, '-', 1) > split_part(standard_code, '-', 2)
            )
            then 'the two ends of a range must have the same length, and the lower must come first'
    end as problem,
    -- No row is set aside: a problem stops the run.
    cast(null as string) as rejection_reason
from standard
