{% set late_claim_days, long_after_days = 30, 180 %}

-- Someone who has only denied claims is no one's member.
with persons as (
    select * from {{ ref('int_person_keys') }}
    where has_eligibility or pharmacy_rows + medical_rows > 0
),

doubtful_fills as (
    select distinct
        persons.person_key,
        {{ to_day('persons.birth_date') }} - lines.fill_day as days_before_birth,
        lines.fill_day - persons.death_day as days_after_death
    from {{ ref('int_pharmacy_lines') }} as lines
    inner join persons on lines.person_key = persons.person_key
    anti join {{ ref('int_pharmacy_ledger') }} as decided on lines.row_key = decided.row_key and decided.outcome is not null
    where
        persons.death_day is not null
        or {{ to_day('persons.birth_date') }} > (select min(earliest.fill_day) from {{ ref('int_pharmacy_lines') }} as earliest)
),

-- A few late claims are ordinary, and so is one mistyped fill. A date is impossible if every fill lies well beyond it,
-- or if fills on three days lie far beyond it.
judged as (
    select
        person_key,
        {% for event, days in [('birth', 'days_before_birth'), ('death', 'days_after_death')] %}
            min({{ days }}) > {{ late_claim_days }} or count(case when {{ days }} > {{ long_after_days }} then 1 end) >= 3
                as has_impossible_{{ event }}{{ ',' if not loop.last }}
        {% endfor %}
    from doubtful_fills
    group by person_key
)

select
    persons.person_key,
    persons.person_id,
    case when judged.has_impossible_birth is not true then persons.birth_date end as birth_date,
    case when judged.has_impossible_death is not true then persons.death_day end as death_day,
    case when judged.has_impossible_birth then persons.birth_date end as impossible_birth_date,
    case when judged.has_impossible_death then {{ to_date('persons.death_day') }} end as impossible_death_date,
    persons.death_flag,
    persons.has_eligibility,
    persons.pharmacy_rows,
    persons.medical_rows
from persons
left join judged on persons.person_key = judged.person_key
