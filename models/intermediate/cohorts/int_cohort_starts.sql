-- Everyone with an index event in a cohort's range. The index day is that of the earliest with no other in the washout
-- before it, and is null if there is none.
-- depends_on: {{ ref('stg_person_links') }}
with cohorts as (
    select * from {{ ref('int_cohorts') }}
),

searches as (
    select * from {{ ref('int_cohort_searches') }}
    where role = 'index'
),

persons as (
    select * from {{ ref('int_persons') }}
),

events as (
    select products.term_key, fills.person_key, fills.fill_day as event_day, products.is_named
    from {{ ref('int_fills') }} as fills
    inner join {{ ref('int_cohort_products') }} as products on fills.product_key = products.product_key
    where products.term_key in (select searches.term_key from searches)
    {% if any_cohort_searches(['discharge'], ['index']) %}
        union all
        select terms.term_key, stays.person_key, stays.discharge_day as event_day, stays.has_ended as is_named
        from ({{ discharges_with('select name from searches') }}) as stays
        inner join (select distinct term_key, name, kind from searches) as terms on stays.value_set = terms.name
        where terms.kind = 'discharge'
    {% endif %}
),

-- Cohorts with the same term share this work.
spaced as (
    select
        term_key,
        person_key,
        event_day,
        bool_or(is_named) as is_named,
        event_day - lag(event_day) over (partition by term_key, person_key order by event_day) as days_since_last
    from events
    group by term_key, person_key, event_day
),

{% set index_day %}
    min(case
        when spaced.event_day between cohorts.first_day and cohorts.last_day
            and coalesce(spaced.days_since_last > cohorts.washout_days, true) then spaced.event_day
    end)
{% endset %}
claimed as (
    select cohorts.cohort_key, spaced.person_key, {{ index_day }} as index_day
    from spaced
    inner join (select distinct cohort_key, term_key from searches) as terms on spaced.term_key = terms.term_key
    inner join cohorts on terms.cohort_key = cohorts.cohort_key
    where spaced.is_named and spaced.event_day between cohorts.first_day and cohorts.last_day
    group by cohorts.cohort_key, spaced.person_key
),

listed_days as (
    select cast(null as int) as cohort_key, cast(null as string) as person_id, cast(null as int) as event_day
    where false
    {% for cohort in cohort_definitions() if cohort.index.table and flags.WHICH in ['run', 'build'] %}
        union all
        select {{ cohort.key }} as cohort_key, person_id, {{ to_day('index_date') }} as event_day
        from ({{ index_dates(cohort.index.table, cohort.index.column, 'cohorts.' ~ cohort.name) }}) as dates
    {% endfor %}
),

listed as (
    select cohorts.cohort_key, spaced.person_id, {{ index_day }} as index_day
    from (
        select *, event_day - lag(event_day) over (partition by cohort_key, person_id order by event_day nulls last) as days_since_last
        from listed_days
    ) as spaced
    inner join cohorts on spaced.cohort_key = cohorts.cohort_key
    group by cohorts.cohort_key, spaced.person_id
)

select claimed.cohort_key, claimed.person_key, persons.person_id, claimed.index_day
from claimed
inner join persons on claimed.person_key = persons.person_key
union all
-- Someone listed who is in no input gets a key that no claim has.
select
    listed.cohort_key,
    coalesce(persons.person_key, -cast(dense_rank() over (order by listed.person_id) as int)) as person_key,
    listed.person_id,
    listed.index_day
from listed
left join persons on listed.person_id = persons.person_id
