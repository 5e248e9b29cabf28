{{ config(post_hook="{{ adherence.check_shared_persons() }}") }}

-- A later file corrects the dates of birth and death, and within a file the earliest date wins.
-- A row that a later file replaces no longer says that anyone died.
with filed as (
    select
        staged.person_id,
        staged.file_series,
        files.file_order,
        staged.birth_date,
        case when replaced.row_key is null then staged.death_date end as death_date,
        replaced.row_key is null and staged.death_flag as death_flag
    from {{ ref('stg_eligibility') }} as staged
    inner join {{ ref('int_eligibility_files') }} as files on staged.source_file = files.source_file
    left join {{ ref('int_eligibility_exceptions') }} as replaced on staged.row_key = replaced.row_key
    where staged.rejection_reason is null
),

mentions as (
    select
        person_id,
        {% for date in ['birth_date', 'death_date'] %}
            max_by({{ date }}, 10000000 * cast(file_order as bigint) - {{ to_day(date) }}) as {{ date }},
        {% endfor %}
        bool_or(death_flag) as death_flag,
        1 as eligibility_rows,
        0 as pharmacy_rows,
        0 as medical_rows
    from filed
    group by person_id, file_series
    {% for name in ['pharmacy', 'medical'] %}
        {% set has_statuses = supplies(name ~ '_claim', ['claim_status']) %}
        {% set undenied = "count(case when claim_status != 'denied' then 1 end)" if has_statuses else 'count(*)' %}
        union all
        select
            person_id,
            null as birth_date,
            null as death_date,
            false as death_flag,
            0 as eligibility_rows,
            {{ undenied if name == 'pharmacy' else 0 }} as pharmacy_rows,
            {{ undenied if name == 'medical' else 0 }} as medical_rows
        from {{ ref('stg_' ~ name ~ '_claim') }}
        where rejection_reason is null
        group by person_id
    {% endfor %}
)

select
    cast(row_number() over (order by person_id) as int) as person_key,
    person_id,
    min(birth_date) as birth_date,
    {{ to_day('min(death_date)') }} as death_day,
    bool_or(death_flag) as death_flag,
    max(eligibility_rows) = 1 as has_eligibility,
    cast(max(pharmacy_rows) as int) as pharmacy_rows,
    cast(max(medical_rows) as int) as medical_rows
from mentions
group by person_id
