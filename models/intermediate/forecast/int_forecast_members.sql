-- What was known of each Part D member on a day, and how their year ended. The days are the as-of date's day in each
-- year, and for the backtest the month ends of whole years. Nothing later than the day is known on it, not even the
-- end of an enrollment. A row with no fills is of someone who entered later, or who is awaited now.
{% set unit = ['plan_year_key', 'class_key'] %}
{% set most_backtest_members, recent_days = 20000, 60 %}
{% set this_year = [
    'days_to_first_fill', 'days_to_last_fill', 'days_dispensed', 'supply_left', 'days_in_period', 'days_missed',
    'days_missed_lately', 'days_left', 'age',
] %}

with years as (
    select * from {{ ref('int_forecast_years') }}
),

days as (
    select checkpoints.*, checkpoints.is_as_of_day and totals.open_years > 0 as is_forecast_day
    from ({{ checkpoints() }}) as checkpoints
    cross join (
        select
            count(case when is_open then 1 end) as open_years,
            count(distinct case when not is_open then calendar_year end) as whole_years
        from years
    ) as totals
    cross join {{ ref('int_calendar') }} as calendar
    where
        checkpoints.through_day < checkpoints.year_end_day
        and (checkpoints.is_as_of_day or (totals.whole_years > 1 and checkpoints.year_end_day <= calendar.as_of_day))
),

-- `draw` puts members in an order that has nothing to do with their claims, so the first of them are a fair sample.
courses as (
    select
        courses.*,
        years.is_open,
        years.has_history,
        persons.person_id,
        {{ age_on('persons.birth_date', 'make_date(courses.calendar_year, 1, 1)') }} as age,
        dense_rank() over (partition by courses.payer, courses.calendar_year order by md5(persons.person_id)) as draw
    from {{ ref('int_part_d_courses') }} as courses
    inner join years on {{ same_keys('courses', 'years', ['payer', 'calendar_year']) }}
    inner join {{ ref('int_persons') }} as persons on courses.person_key = persons.person_key
),

seen as (
    select
        courses.*,
        days.through_day,
        days.year_start_day,
        days.is_month_end and courses.draw <= {{ most_backtest_members }} and not courses.is_open as in_backtest,
        days.is_forecast_day as in_forecast,
        least(days.through_day, courses.unbroken_to_day) as seen_day,
        case when courses.unbroken_to_day < days.through_day then courses.unbroken_to_day else days.year_end_day end as end_day
    from courses
    inner join days on courses.calendar_year = days.calendar_year
    where days.is_forecast_day or courses.draw <= {{ most_backtest_members }}
),

-- Those who are already certain to be left out need no forecast.
candidates as (
    select seen.*, rules.threshold
    from seen
    inner join {{ ref('part_d_rules') }} as rules on seen.calendar_year between rules.first_year and rules.last_year
    inner join {{ ref('measure_rules') }} as entry
        on seen.measure = entry.measure and seen.calendar_year between entry.first_year and entry.last_year
    where case
        when seen.index_day > seen.through_day then seen.exclusion_reason is null
        else
            coalesce(least(seen.clinical_exit_day, seen.returned_day) > seen.through_day, true)
            and coalesce(seen.age >= entry.minimum_age, true)
            and seen.end_day - seen.index_day + 1 >= entry.minimum_days
    end
),

supplied as (
    select
        {{ columns_of('candidates', unit + ['through_day']) }},
        count(*) as fills,
        sum(supply.end_day - supply.start_day + 1) as days_dispensed,
        max(supply.fill_day) as last_fill_day,
        max(supply.end_day) as supply_end_day
    from candidates
    inner join {{ ref('int_part_d_supply') }} as supply
        on {{ same_keys('candidates', 'supply', unit) }} and candidates.through_day >= supply.fill_day
    group by {{ columns_of('candidates', unit + ['through_day']) }}
),

missed as (
    select
        {{ columns_of('candidates', unit + ['through_day']) }},
        {{ gap_days('candidates.index_day', 'candidates.seen_day') }} as days_missed,
        {{ gap_days('candidates.seen_day - ' ~ (recent_days - 1), 'candidates.seen_day') }} as days_missed_lately,
        {{ gap_days('candidates.index_day', 'candidates.seen_day', in_stays=true) }} as stay_days
    from candidates
    inner join {{ ref('int_part_d_gaps') }} as gaps on {{ same_keys('candidates', 'gaps', unit) }} and candidates.seen_day >= gaps.start_day
    group by {{ columns_of('candidates', unit + ['through_day']) }}
),

described as (
    select
        {{ columns_of('candidates', [
            'person_key', 'payer', 'measure', 'calendar_year', 'through_day', 'draw', 'in_backtest', 'in_forecast', 'has_history',
            'threshold', 'age', 'prior_pdc', 'prior_days',
        ]) }},
        case when candidates.is_open then candidates.person_id end as person_id,
        least(candidates.index_day, candidates.through_day) - candidates.prior_supply_end_day as days_late_starting,
        coalesce(supplied.fills, 0) as fills,
        case when supplied.fills > 0 then candidates.index_day - candidates.year_start_day end as days_to_first_fill,
        supplied.last_fill_day - candidates.index_day as days_to_last_fill,
        supplied.days_dispensed,
        supplied.supply_end_day - candidates.seen_day as supply_left,
        case when supplied.fills > 0 then candidates.seen_day - candidates.index_day + 1 - coalesce(missed.stay_days, 0) end
            as days_in_period,
        coalesce(missed.days_missed, 0) as days_missed,
        coalesce(missed.days_missed_lately, 0) as days_missed_lately,
        candidates.end_day - candidates.seen_day as days_left,
        case when not candidates.is_open then candidates.exclusion_reason is null end as ends_in_measure,
        case when not candidates.is_open then candidates.is_adherent end as ends_adherent
    from candidates
    left join supplied on {{ same_keys('candidates', 'supplied', unit + ['through_day']) }}
    left join missed on {{ same_keys('candidates', 'missed', unit + ['through_day']) }}
),

all_measures as (
    select
        person_key as member_key,
        payer as member_payer,
        through_day as member_day,
        sum(days_missed) as all_missed,
        sum(days_in_period) as all_days
    from described
    group by person_key, payer, through_day
)

select
    person_id,
    payer,
    measure,
    calendar_year as measurement_year,
    {{ to_date('through_day') }} as through_date,
    cast(draw as int) as draw,
    cast(fills as int) as fills,
    cast(prior_days as int) as prior_days,
    cast(days_late_starting as int) as days_late_starting,
    prior_pdc,
    has_history,
    in_backtest,
    in_forecast,
    {% for name in this_year %}
        cast({{ name }} as int) as {{ name }},
    {% endfor %}
    cast(threshold as double) as threshold,
    {{ ratio('all_missed - days_missed', 'all_days - days_in_period') }} as share_missed_of_others,
    ends_in_measure,
    ends_adherent
from described
inner join all_measures on person_key = member_key and payer = member_payer and through_day = member_day
union all
select
    person_id,
    payer,
    measure,
    calendar_year as measurement_year,
    {{ to_date('as_of_day') }} as through_date,
    0 as draw,
    0 as fills,
    prior_days,
    as_of_day - supply_end_day as days_late_starting,
    prior_pdc,
    true as has_history,
    false as in_backtest,
    true as in_forecast,
    {% for name in this_year + ['threshold', 'share_missed_of_others', 'ends_in_measure', 'ends_adherent'] %}
        null as {{ name }}{{ ',' if not loop.last }}
    {% endfor %}
from {{ ref('int_outreach_periods') }}
where index_day is null
