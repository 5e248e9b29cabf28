{# Applies the seeds measure_rules and measure_exclusions to any measure's candidates.

   `candidates` has window_key, measure, calendar_year, person_key, payer, period_start_day, period_end_day,
   last_enrolled_day, index_day, unmet_reason and last_reason. `events` has person_key, status, start_day, end_day and
   is_laboratory. Each candidate is returned with its rule's threshold and rounds_to_percent, and:
     exclusion_reason  the first that applies of the kinds of reason in `order`
     status_reason     the first value-set exclusion that applies, and status_day, when the claims first showed it
     exit_day          the first as-of day on which any rule of the seeds excludes the member #}
{% macro apply_rules(candidates, events, order=['age', 'death', 'status', 'reach', 'unmet', 'enrollment', 'period', 'last']) %}
    {% set key = ['window_key', 'measure', 'calendar_year'] %}
    {% set death_day = 'least(persons.death_day, deaths.death_day)' %}

    with ruled as (
        select
            candidates.*,
            {{ columns_of('rules', [
                'maximum_age', 'minimum_days', 'enrolled_from', 'allowed_gaps', 'gap_days', 'needs_medical_cover', 'threshold',
                'rounds_to_percent', 'counts_laboratories',
            ]) }},
            case
                when members.gender = 'female' then coalesce(rules.minimum_age_of_women, rules.minimum_age) else rules.minimum_age
            end as minimum_age,
            case
                when rules.age_on = 'year_end' then {{ age_on('persons.birth_date', to_date('candidates.period_end_day')) }}
                else {{ age_on('persons.birth_date', to_date('candidates.period_start_day')) }}
            end as age,
            case
                when rules.enrolled_to = 'year_end' then candidates.period_end_day
                when rules.enrolled_to = 'last_enrolled_day' then candidates.last_enrolled_day
                else candidates.index_day + rules.minimum_days - 1
            end as closing_day,
            case
                when rules.excludes_deaths and {{ death_day }} <= least(candidates.period_end_day, calendar.as_of_day)
                    then {{ death_day }}
            end as death_day,
            {#- A diagnosis can bring someone in from before the fills begin, when they would all seem untreated. #}
            case
                when
                    rules.needs_medical_cover and fills.begin_day
                    > case when rules.enrolled_from = 'index_date' then candidates.index_day else candidates.period_end_day end
                    then 'no_pharmacy_claims'
            end as reach_reason,
            calendar.as_of_day as judged_day
        from {{ candidates }} as candidates
        inner join {{ ref('measure_rules') }} as rules
            on candidates.measure = rules.measure and candidates.calendar_year between rules.first_year and rules.last_year
        inner join {{ ref('int_persons') }} as persons on candidates.person_key = persons.person_key
        inner join {{ ref('int_demographics') }} as members on candidates.person_key = members.person_key
        left join ({{ hospital_deaths() }}) as deaths on candidates.person_key = deaths.person_key
        cross join {{ ref('int_calendar') }} as calendar
        cross join ({{ fills_begin() }}) as fills
    ),

    broken_enrollment as (
        {{ broken_enrollment('ruled', key) }}
    ),

    excluding_statuses as (
        {{ excluding_statuses('ruled', events, key) }}
    ),

    reasons as (
        select
            ruled.*,
            case
                when ruled.age < ruled.minimum_age then 'under_' || cast(ruled.minimum_age as string)
                when ruled.age > ruled.maximum_age then 'over_' || cast(ruled.maximum_age as string)
                {#- Nearly everyone who fills these drugs is an adult, but no narrower range of ages can be assumed. #}
                when ruled.age is null and (ruled.minimum_age > 18 or ruled.maximum_age is not null) then 'unknown_age'
            end as age_reason,
            case when ruled.death_day is not null then 'death' end as death_reason,
            case when ruled.closing_day - ruled.index_day + 1 < ruled.minimum_days then 'short_period' end as period_reason,
            case when broken_enrollment.broken_day is not null then 'enrollment_gap' end as enrollment_reason,
            broken_enrollment.broken_day,
            {{ columns_of('excluding_statuses', ['status_reason', 'status_day', 'first_status_day']) }}
        from ruled
        left join broken_enrollment on {{ same_keys('ruled', 'broken_enrollment', key) }}
        left join excluding_statuses on {{ same_keys('ruled', 'excluding_statuses', key) }}
    )

    select
        *,
        coalesce({{ order | join('_reason, ') }}_reason) as exclusion_reason,
        least(
            case when coalesce(age_reason, period_reason) is not null then index_day end, death_day, broken_day, first_status_day
        ) as exit_day
    from reasons
{% endmacro %}


{# The day on which a candidate's gaps in enrollment first became too many or too long. Days to come are not judged.
   A rule that reaches into the year before allows its gaps in each year. #}
{% macro broken_enrollment(ruled, key) %}
    {% set rule = key + ['allowed_gaps', 'gap_days'] %}
    {% set kept = columns_of('ruled', rule + ['person_key', 'payer', 'needs_medical_cover']) %}

    with required as (
        select
            {{ kept }},
            case when ruled.enrolled_from = 'index_date' then ruled.index_day else ruled.period_start_day end as from_day,
            least(ruled.closing_day, ruled.judged_day) as to_day
        from {{ ruled }} as ruled
        union all
        select {{ kept }}, {{ year_before('ruled.period_start_day') }} as from_day, ruled.period_start_day - 1 as to_day
        from {{ ruled }} as ruled
        where ruled.enrolled_from = 'year_before'
    ),

    missed as (
        select
            {{ columns_of('required', rule + ['from_day']) }},
            greatest(gaps.start_day, required.from_day) as start_day,
            least(gaps.end_day, required.to_day) as end_day
        from required
        inner join {{ ref('int_enrollment_gaps') }} as gaps
            on required.person_key = gaps.person_key and gaps.start_day <= required.to_day and gaps.end_day >= required.from_day
        where case when gaps.is_medical then required.needs_medical_cover else gaps.payer is not distinct from required.payer end
    ),

    numbered as (
        select *, row_number() over (partition by {{ key | join(', ') }}, from_day order by start_day) as gap_number
        from ({{ merge_intervals('missed', rule + ['from_day']) }}) as merged
    )

    select
        {{ key | join(', ') }},
        min(case
            when gap_number > allowed_gaps then start_day
            when end_day - start_day + 1 > gap_days then start_day + gap_days
        end) as broken_day
    from numbered
    group by {{ key | join(', ') }}
{% endmacro %}


{# The exclusions by value set that each candidate meets. A measure's rows with one reason must all be met. #}
{% macro excluding_statuses(ruled, events, key) %}
    with exclusions as (
        select listed.*, years.calendar_year, count(*) over (partition by listed.measure, years.calendar_year, listed.reason) as parts
        from (select *, {{ each_word('measures') }} as measure from {{ ref('measure_exclusions') }}) as listed
        inner join (select distinct calendar_year from {{ ruled }}) as years
            on years.calendar_year between listed.first_year and listed.last_year
    ),

    sightings as (
        select distinct
            {{ columns_of('ruled', key) }},
            {{ columns_of('exclusions', ['reason', 'precedence', 'parts', 'value_set', 'dates']) }},
            events.start_day
        from {{ events }} as events
        inner join exclusions on events.status = exclusions.value_set
        inner join {{ ruled }} as ruled
            on events.person_key = ruled.person_key and {{ same_keys('exclusions', 'ruled', ['measure', 'calendar_year']) }}
        where
            (exclusions.minimum_age is null or ruled.age >= exclusions.minimum_age)
            and (ruled.counts_laboratories or not events.is_laboratory)
            and events.start_day <= case when exclusions.during = 'ever' then ruled.closing_day else ruled.period_end_day end
            and events.end_day >= case exclusions.during
                when 'year' then ruled.period_start_day
                when 'two_years' then {{ year_before('ruled.period_start_day') }}
                when 'ever' then events.end_day
            end
    ),

    met as (
        select {{ key | join(', ') }}, reason, min(precedence) as precedence, max(start_day) as met_day
        from (
            select *, row_number() over (partition by {{ key | join(', ') }}, reason, value_set order by start_day) as date_number
            from sightings
        ) as numbered
        where date_number = dates
        group by {{ key | join(', ') }}, reason, parts
        having count(*) = parts
    )

    select {{ key | join(', ') }}, reason as status_reason, met_day as status_day, first_status_day
    from (
        select
            *,
            min(met_day) over (partition by {{ key | join(', ') }}) as first_status_day,
            row_number() over (partition by {{ key | join(', ') }} order by precedence, reason) as reason_number
        from met
    ) as ordered
    where reason_number = 1
{% endmacro %}
