-- What the claims show of each member before the index day. A bill or stay counts only if it had ended by then.
-- Cohorts that give someone the same days share the work.
{% set keys = ['person_key', 'baseline_day', 'index_day'] %}
{% set is_known = 'members.medical_end_day is not null' %}
{% set has_clinicians = is_known ~ ' and ' ~ ('rendering_npi' in input_columns('medical_claim')) %}

with members as (
    select * from {{ cohort_people() }} as people
),

windows as (
    select distinct {{ keys | join(', ') }} from members
),

enrolled as (
    select {{ columns_of('windows', keys) }}, {{ days_within('spans', 'windows.baseline_day', 'windows.index_day - 1') }} as days_enrolled
    from windows
    inner join {{ ref('int_enrollment_spans') }} as spans on windows.person_key = spans.person_key
    group by {{ columns_of('windows', keys) }}
),

traits as (
    select {{ columns_of('windows', keys) }}, min(eligibility.payer) as payer, {{ enrollment_traits() }}
    from windows
    inner join {{ ref('int_eligibility') }} as eligibility
        on windows.person_key = eligibility.person_key and windows.index_day between eligibility.start_day and eligibility.end_day
    {{ join_dual_codes('eligibility') }}
    group by {{ columns_of('windows', keys) }}
),

earlier_fills as (
    select fills.*, windows.baseline_day, windows.index_day
    from {{ ref('int_fills') }} as fills
    inner join windows on {{ in_baseline('fills', 'fill_day') }}
),

fill_totals as (
    {{ fill_features('earlier_fills', keys) }}
),

-- Supply only ever moves later, so the runs of all a person's fills are right for any index day.
chronic_fills as (
    select fills.person_key, drugs.class_key, drugs.drug_key, fills.fill_day, fills.days_supply
    from {{ ref('int_fills') }} as fills
    inner join (select person_key, max(index_day) as index_day from windows group by person_key) as latest
        on fills.person_key = latest.person_key and fills.fill_day < latest.index_day
    inner join {{ ref('int_product_ingredients') }} as drugs on fills.product_key = drugs.product_key
    where drugs.class_key is not null
),

chronic_runs as (
    {{ supply_runs('chronic_fills', ['person_key', 'class_key', 'drug_key']) }}
),

class_history as (
    select
        {{ columns_of('windows', keys) }},
        runs.class_key,
        {{ days_within('runs', 'runs.start_day', 'windows.index_day - 1') }} as days_covered,
        max(runs.end_day) >= windows.baseline_day as is_recent
    from ({{ merge_intervals('chronic_runs', ['person_key', 'class_key']) }}) as runs
    inner join windows on runs.person_key = windows.person_key and runs.start_day < windows.index_day
    group by {{ columns_of('windows', keys) }}, runs.class_key
),

routines as (
    select
        members.cohort_key,
        members.person_key,
        max(class_history.days_covered) as routine_days,
        cast(count(case when class_history.is_recent and measured.cohort_key is null then 1 end) as int) as other_classes
    from members
    inner join class_history on {{ same_keys('members', 'class_history', keys) }}
    inner join {{ ref('int_drug_classes') }} as classes on class_history.class_key = classes.class_key
    left join {{ cohort_classes() }} as measured on members.cohort_key = measured.cohort_key and classes.drug_class = measured.drug_class
    group by members.cohort_key, members.person_key
),

diagnosed as (
    select {{ columns_of('windows', keys) }}, bit_or(lines.conditions) as conditions
    from ({{ line_conditions() }}) as lines
    inner join windows on {{ in_baseline('lines', 'end_day') }}
    group by {{ columns_of('windows', keys) }}
),

clinicians as (
    select {{ columns_of('windows', keys) }}, count(*) as visits
    from ({{ office_visits() }}) as visits
    inner join windows on {{ in_baseline('visits', 'start_day') }}
    group by {{ columns_of('windows', keys) }}, visits.rendering_npi
),

care as (
    select {{ keys | join(', ') }}, cast(sum(visits) as int) as visits, max(visits) as most_visits
    from clinicians
    group by {{ keys | join(', ') }}
),

used as (
    select {{ columns_of('windows', keys) }}, {{ care_totals('events') }}
    from ({{ care_events() }}) as events
    inner join windows on {{ in_baseline('events', 'end_day') }}
    group by {{ columns_of('windows', keys) }}
)

select
    members.cohort_key,
    members.person_key,
    traits.is_female,
    traits.is_dual_eligible,
    traits.payer,
    coalesce(enrolled.days_enrolled, members.index_day - members.baseline_day) as days_enrolled,
    {% for score in ['charlson', 'elixhauser_conditions'] %}
        case when {{ is_known }} and {{ 'diagnosis_code_1' in input_columns('medical_claim') }} then coalesce(scores.{{ score }}, 0) end
            as {{ score }},
    {% endfor %}
    case when {{ has_clinicians }} then coalesce(care.visits, 0) end as office_visits,
    case when {{ is_known }} then coalesce(used.ed_visits, 0) end as ed_visits,
    case when {{ is_known }} then coalesce(used.admissions, 0) end as admissions,
    case when {{ is_known }} and {{ has_amounts('medical_claim') }} then coalesce(used.medical_cost, 0) end as medical_cost,
    {{ fill_feature_columns('fill_totals') }},
    coalesce(routines.other_classes, 0) as other_chronic_classes,
    case when {{ has_clinicians }} then {{ is_established('care.most_visits', 'care.visits') }} end as has_established_primary_care,
    {{ ratio('coalesce(routines.routine_days, 0)', 365) }} as years_of_routine
from members
{% for part in ['enrolled', 'traits', 'fill_totals', 'diagnosed', 'care', 'used'] %}
    left join {{ part }} on {{ same_keys('members', part, keys) }}
{% endfor %}
left join ({{ condition_scores('diagnosed') }}) as scores on diagnosed.conditions = scores.conditions
left join routines on {{ same_keys('members', 'routines', ['cohort_key', 'person_key']) }}
