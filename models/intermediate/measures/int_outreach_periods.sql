-- Whom outreach follows, one row for each living member, payer and measure: open treatment periods that are in the
-- denominator or one fill short of it, and last year's users who have yet to fill.
{% set unit = ['plan_year_key', 'class_key'] %}
{% set last_fill = ['last_fill_day', 'last_ingredient', 'last_days_supply', 'prescribing_provider_npi', 'dispensing_provider_npi'] %}
{# Someone who has been without supply for longer than this has stopped, and is not late. #}
{% set longest_lapse_days = 180 %}

with open_year as (
    select years.*, calendar.as_of_day
    from {{ ref('int_years') }} as years
    inner join {{ ref('int_calendar') }} as calendar
        on years.year_start_day <= calendar.as_of_day and years.year_end_day > calendar.as_of_day
),

courses as (
    select * from {{ ref('int_part_d_courses') }}
),

periods as (
    select courses.*, open_year.as_of_day
    from courses
    inner join open_year on courses.calendar_year = open_year.calendar_year and courses.last_enrolled_day >= open_year.as_of_day
    where coalesce(courses.exclusion_reason, 'one_fill_date') = 'one_fill_date' and not courses.has_lasting_exclusion
),

-- Supply banked in a stay lasts longer. A run that starts after all supply does is only a stay.
credited as (
    select {{ columns_of('periods', unit) }}, max(runs.end_day) as end_day
    from ({{ credited_supply('periods') }}) as runs
    inner join periods on {{ same_keys('runs', 'periods', unit) }} and runs.start_day <= periods.last_start_day
    group by {{ columns_of('periods', unit) }}
),

-- What an earlier payer dispensed may outlast the latest fill.
latest_courses as (
    select
        courses.*,
        max(courses.supply_end_day) over (partition by courses.person_key, courses.class_key) as in_hand_to_day,
        row_number() over (
            partition by courses.person_key, courses.class_key order by courses.last_fill_day desc, courses.payer asc
        ) as recency
    from courses
    inner join open_year on courses.calendar_year >= open_year.calendar_year - 1
),

-- Last year's users are listed under the payer that enrolls them now, for as long as a first fill would be measured.
awaited as (
    select
        spans.plan_year_key,
        spans.payer,
        spans.last_enrolled_day,
        {{ columns_of('open_year', ['calendar_year', 'year_start_day', 'as_of_day']) }},
        {{ columns_of('latest', ['person_key', 'class_key', 'measure', 'days_covered', 'days_in_period'] + last_fill) }},
        latest.in_hand_to_day as supply_end_day
    from latest_courses as latest
    inner join open_year on latest.calendar_year = open_year.calendar_year - 1
    inner join {{ ref('int_plan_years') }} as spans
        on latest.person_key = spans.person_key and open_year.as_of_day between spans.start_day and spans.end_day
    inner join {{ ref('int_persons') }} as persons on latest.person_key = persons.person_key
    inner join {{ ref('measure_rules') }} as rules
        on latest.measure = rules.measure and open_year.calendar_year between rules.first_year and rules.last_year
    where
        latest.recency = 1
        and latest.clinical_exit_day is null
        and latest.in_hand_to_day - open_year.as_of_day between -{{ longest_lapse_days }} and {{ setting('due_soon_days') }} - 1
        and spans.last_enrolled_day - open_year.as_of_day >= rules.minimum_days
        and coalesce({{ age_on('persons.birth_date', 'make_date(open_year.calendar_year, 1, 1)') }} >= rules.minimum_age, true)
),

followed as (
    select
        {{ columns_of('periods', unit + ['person_key', 'measure', 'payer', 'calendar_year', 'as_of_day'] + last_fill) }},
        periods.last_enrolled_day as period_end_day,
        coalesce(credited.end_day, periods.supply_end_day) as supply_end_day,
        periods.prior_pdc,
        periods.prior_days,
        periods.index_day,
        periods.days_in_period,
        periods.days_covered,
        periods.exclusion_reason is not null as is_one_fill_short
    from periods
    left join credited on {{ same_keys('periods', 'credited', unit) }}
    union all
    select
        {{ columns_of('awaited', unit + ['person_key', 'measure', 'payer', 'calendar_year', 'as_of_day'] + last_fill) }},
        awaited.last_enrolled_day as period_end_day,
        awaited.supply_end_day,
        {{ ratio('awaited.days_covered', 'awaited.days_in_period') }} as prior_pdc,
        awaited.days_in_period as prior_days,
        cast(null as int) as index_day,
        cast(null as int) as days_in_period,
        cast(null as int) as days_covered,
        false as is_one_fill_short
    from awaited
    anti join ({{ excluding_fills() }}) as fills on {{ same_keys('awaited', 'fills', ['plan_year_key', 'measure']) }}
    anti join {{ ref('int_person_statuses') }} as statuses
        on
            awaited.person_key = statuses.person_key and awaited.year_start_day <= statuses.end_day
            and statuses.status in ('hospice', 'esrd')
)

select followed.*, persons.person_id
from followed
inner join {{ ref('int_persons') }} as persons on followed.person_key = persons.person_key
{{ unless_died_in_hospital('followed.person_key', 'followed.last_fill_day') }}
where persons.death_day is null and not persons.death_flag
