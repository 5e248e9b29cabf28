-- Everyone with an index event: how long they can be followed, and the first step that they fail, if any.
{% set keys = ['cohort_key', 'person_key'] %}
{% set steps = cohort_steps() %}

with cohorts as (
    select * from {{ ref('int_cohorts') }}
),

starts as (
    select * from {{ ref('int_cohort_starts') }}
),

findings as (
    select * from {{ ref('int_cohort_findings') }}
),

searches as (
    select * from {{ ref('int_cohort_searches') }}
),

-- Without medical cover, no claim could show the diagnosis that would leave someone out.
needs as (
    select
        cohort_key,
        bool_or(is_medical and role in ('index', 'include', 'exclude')) as needs_medical_history,
        bool_or(not is_medical and role not in ('index', 'covariate')) as needs_fills,
        bool_or(role = 'outcome') as has_outcome,
        bool_or(is_medical and role = 'outcome') as has_medical_outcome
    from searches
    group by cohort_key
),

unmet as (
    select starts.cohort_key, starts.person_key, min(criteria.step) as step
    from starts
    inner join (select distinct cohort_key, step, role, at_least from searches) as criteria
        on starts.cohort_key = criteria.cohort_key and criteria.role in ('include', 'exclude')
    left join findings on {{ same_keys('starts', 'findings', keys) }} and criteria.step = findings.step
    where (coalesce(findings.days_found, 0) >= criteria.at_least) = (criteria.role = 'exclude')
    group by starts.cohort_key, starts.person_key
),

placed as (
    select
        starts.*,
        {{ age_on('persons.birth_date', to_date('starts.index_day')) }} as age,
        least(persons.death_day, deaths.death_day) as death_day,
        {% for name, spans in [('drug', 'drug_spans'), ('medical', 'medical_spans')] %}
            {# Without an eligibility input everyone is enrolled throughout, even someone who has no claim. #}
            {{ spans ~ '.start_day' if has_input('eligibility') else -open_end_day() }} as {{ name }}_cover_start_day,
            {{ spans ~ '.end_day' if has_input('eligibility') else open_end_day() }} as {{ name }}_cover_end_day,
        {% endfor %}
        outcomes.found_day as outcome_day
    from starts
    left join {{ ref('int_persons') }} as persons on starts.person_key = persons.person_key
    left join ({{ hospital_deaths() }}) as deaths on starts.person_key = deaths.person_key
    left join {{ ref('int_enrollment_spans') }} as drug_spans
        on starts.person_key = drug_spans.person_key and starts.index_day between drug_spans.start_day and drug_spans.end_day
    left join {{ ref('int_medical_spans') }} as medical_spans
        on starts.person_key = medical_spans.person_key and starts.index_day between medical_spans.start_day and medical_spans.end_day
    left join findings as outcomes on {{ same_keys('starts', 'outcomes', keys) }} and outcomes.step = {{ steps.outcome }}
),

followed as (
    select
        placed.*,
        placed.index_day - cohorts.baseline_days as baseline_day,
        placed.index_day + cohorts.landmark_days as landmark_day,
        least(placed.index_day + cohorts.followup_days - 1, placed.drug_cover_end_day, placed.death_day, cohorts.as_of_day) as end_day,
        -- Where the medical claims cannot speak of someone, their lack is not read as good health.
        case
            when placed.medical_cover_end_day is not null
                and placed.index_day between cohorts.medical_first_day and cohorts.medical_last_day
                then least(placed.medical_cover_end_day, cohorts.medical_last_day)
        end as medical_reach_day
    from placed
    inner join cohorts on placed.cohort_key = cohorts.cohort_key
)

select
    {{ columns_of('followed', keys + [
        'person_id', 'age', 'baseline_day', 'index_day', 'landmark_day', 'end_day', 'death_day', 'outcome_day',
    ]) }},
    case when followed.medical_reach_day is not null then least(followed.end_day, followed.medical_reach_day) end as medical_end_day,
    case
        when not coalesce(needs.has_outcome, false) then null
        when not needs.has_medical_outcome then followed.end_day
        when followed.medical_reach_day is not null then least(followed.end_day, followed.medical_reach_day)
    end as outcome_end_day,
    case
        when followed.index_day is null then {{ steps.index }}
        when followed.index_day < cohorts.earliest_index_day then {{ steps.history }}
        -- Outside the extract, everyone would seem untreated and free of every diagnosis.
        when
            needs.needs_fills and cohorts.index_kind != 'first_fill' and followed.index_day < cohorts.drug_first_day
            or needs.needs_medical_history and cohorts.index_kind != 'discharge'
            and followed.index_day not between cohorts.medical_first_day and cohorts.medical_last_day
            then {{ steps.reach }}
        when
            followed.drug_cover_start_day is null
            or followed.drug_cover_start_day > followed.index_day - cohorts.enrolled_before_days
            or followed.death_day < followed.index_day and cohorts.index_kind != 'discharge'
            or needs.needs_medical_history
            and not coalesce(followed.medical_cover_start_day <= followed.index_day - cohorts.enrolled_before_days, false)
            then {{ steps.enrolled }}
        when cohorts.index_kind = 'discharge' and followed.death_day <= followed.index_day then {{ steps.alive }}
        when
            not coalesce(cohorts.minimum_age is null or followed.age >= cohorts.minimum_age, false)
            or not coalesce(cohorts.maximum_age is null or followed.age <= cohorts.maximum_age, false)
            then {{ steps.age }}
        when unmet.step is not null then unmet.step
        when cohorts.landmark_days = 0 then null
        when followed.end_day < followed.landmark_day or followed.death_day <= followed.landmark_day then {{ steps.landmark }}
        when followed.outcome_day <= followed.landmark_day then {{ steps.outcome }}
    end as failed_step
from followed
inner join cohorts on followed.cohort_key = cohorts.cohort_key
left join needs on followed.cohort_key = needs.cohort_key
left join unmet on {{ same_keys('followed', 'unmet', keys) }}
