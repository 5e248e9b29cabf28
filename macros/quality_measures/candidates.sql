{# What a measure's own file is written with. docs/quality-measures.md has an example. #}

{# Every macro named candidates_for_NAME, which is how a new file joins the frame without being listed anywhere. #}
{% macro all_candidates() %}
    {% for name in context.keys() | sort if name.startswith('candidates_for_') %}
        select * from ({{ context[name]() }}) as {{ name }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
{% endmacro %}


{# The select list of a candidate. Every argument but `measure` is a SQL expression.

   in_numerator   Leave it out where days_counted / days_in_period is to be tested against the rule's threshold.
   unmet_reason   Why the member does not meet the measure's own terms of entry, such as two fills.
   last_reason    A reason that is given only if no other applies.
   entry_day, numerator_day   The first as-of days on which the terms of entry and the numerator were met. They give
                  the rate on earlier dates, so give them only if what is once met stays met.
   year           The measurement year, if it is not that of the window. #}
{% macro candidate(
    measure, window_key='window_key', index_day='index_day', in_numerator='null', unmet_reason='null', last_reason='null',
    days_counted='null', days_in_period='null', entry_day='null', numerator_day='null', year='null'
) -%}
    {{ text_literal(measure) }} as measure,
    {% for name, value, data_type in [
        ('window_key', window_key, 'bigint'), ('index_day', index_day, 'int'), ('meets_numerator', in_numerator, 'boolean'),
        ('unmet_reason', unmet_reason, 'string'), ('last_reason', last_reason, 'string'), ('days_counted', days_counted, 'int'),
        ('days_in_period', days_in_period, 'int'), ('entry_day', entry_day, 'int'), ('numerator_day', numerator_day, 'int'),
        ('measurement_year', year, 'int'),
    ] -%}
        cast({{ value }} as {{ data_type }}) as {{ name }}{{ ', ' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{# The fills of a drug list in each plan year, with the columns of int_measure_fills. #}
{% macro fills_of(drug_list) %}
    select * from {{ ref('int_measure_fills') }}
    where drug_list = {{ text_literal(drug_list) }} and not is_study_period
{% endmacro %}


{# Each claim that shows one of `sets` in a plan year, or also in the year before: window_key, value_set, event_day,
   is_inpatient and is_last_year. A stay is dated by its end. A laboratory's claim is left out, since it names what was tested for. #}
{% macro claims_of(sets, since_last_year=false) %}
    select
        windows.window_key,
        claims.status as value_set,
        claims.event_day,
        claims.is_inpatient,
        claims.event_day < windows.period_start_day as is_last_year
    from (
        select *, case when is_inpatient then end_day else start_day end as event_day
        from {{ ref('int_person_statuses') }}
        where {{ is_among('status', sets) }} and not is_laboratory
    ) as claims
    inner join {{ ref('int_measure_windows') }} as windows
        on
            claims.person_key = windows.person_key
            and claims.event_day <= windows.period_end_day
            and claims.event_day >= {{ year_before('windows.period_start_day') if since_last_year else 'windows.period_start_day' }}
    where windows.payer is not null
{% endmacro %}


{# 1 January of the year before that of `day`. #}
{% macro year_before(day) -%}
    {{ to_day('make_date(year(' ~ to_date(day) ~ ') - 1, 1, 1)') }}
{%- endmacro %}


{# The first two dates for each `keys`, which are never null: index_day, and refill_day, which is null with one date.
   `fills` is a relation or subquery of that name. #}
{% macro first_fill_dates(fills, keys=['window_key']) %}
    select
        {{ columns_of('firsts', keys) }},
        firsts.index_day,
        min(case when fills.fill_day > firsts.index_day then fills.fill_day end) as refill_day
    from {{ fills }}
    inner join (
        select {{ keys | join(', ') }}, min(fill_day) as index_day from {{ fills }} group by {{ keys | join(', ') }}
    ) as firsts on {{ same_keys('fills', 'firsts', keys) }}
    group by {{ columns_of('firsts', keys) }}, firsts.index_day
{% endmacro %}


{# The days up to last_day on which any of `fills` is in hand, for each window_key: index_day, last_fill_day, days_counted
   and days_in_period. Refills of one ingredient are laid end to end. An injection cannot be kept for later, and stays put. #}
{% macro days_in_hand(fills) %}
    with swallowed as (
        select window_key, ingredient, fill_day, days_supply, last_day from {{ fills }}
        where not is_injected
    ),

    supply as (
        select window_key, fill_day, last_day, start_day, end_day
        from ({{ shift_supply('swallowed', ['window_key', 'ingredient']) }}) as shifted
        union all
        select window_key, fill_day, last_day, fill_day as start_day, fill_day + days_supply - 1 as end_day
        from {{ fills }}
        where is_injected
    )

    select
        window_key,
        min(fill_day) as index_day,
        max(fill_day) as last_fill_day,
        sum(greatest(least(piece_end_day, last_day) - start_day + 1, 0)) as days_counted,
        max(last_day) - min(fill_day) + 1 as days_in_period
    from ({{ interval_pieces('supply', ['window_key']) }}) as pieces
    group by window_key
{% endmacro %}


{# `days_in_hand` of a drug list from the year's first fill to its end, for the plan years in `members`. #}
{% macro coverage_to_year_end(drug_list, members) %}
    with year_fills as (
        select
            {{ columns_of('fills', ['window_key', 'ingredient', 'is_injected', 'fill_day', 'days_supply']) }},
            least(windows.period_end_day, calendar.as_of_day) as last_day
        from ({{ fills_of(drug_list) }}) as fills
        semi join {{ members }} as members on fills.window_key = members.window_key
        inner join {{ ref('int_measure_windows') }} as windows on fills.window_key = windows.window_key
        cross join {{ ref('int_calendar') }} as calendar
    )

    select * from ({{ days_in_hand('year_fills') }}) as covered
{% endmacro %}


{# A missing row or a misspelt word in the seeds would drop a candidate or an exclusion unseen. #}
{% macro check_candidates() %}
    {% set problems %}
        select concat('The measure ', found.measure, ' needs one row in measure_definitions, and one in measure_rules for each year.')
        from (select distinct measure, calendar_year from {{ this }}) as found
        left join {{ ref('measure_definitions') }} as definitions on found.measure = definitions.measure
        left join {{ ref('measure_rules') }} as rules
            on definitions.measure = rules.measure and found.calendar_year between rules.first_year and rules.last_year
        group by found.measure, found.calendar_year
        having count(rules.measure) != 1
        {% for seed, column, words in [
            (ref('measure_rules'), 'age_on', ['year_start', 'year_end']),
            (ref('measure_rules'), 'enrolled_from', ['year_start', 'year_before', 'index_date']),
            (ref('measure_rules'), 'enrolled_to', ['year_end', 'last_enrolled_day', 'minimum_days']),
            (ref('measure_exclusions'), 'during', ['year', 'two_years', 'ever']),
        ] %}
            union all
            select 'In the seed {{ seed.identifier }}, {{ column }} must be one of {{ words | join(', ') }}.' from {{ seed }}
            where coalesce({{ column }}, '') not in ('{{ words | join("', '") }}')
        {% endfor %}
        union all
        select concat('In the seeds of the measures, ', named.value_set, ' is not a value set or a drug list.')
        from ({{ measure_value_sets() }}) as named
        anti join {{ ref('int_value_sets') }} as codes on named.value_set = codes.value_set
        where right(named.value_set, 6) != '_drugs'
        union all
        select concat('In the seed measure_exclusions, ', named.measure, ' is not a measure.')
        from (select {{ each_word('measures') }} as measure from {{ ref('measure_exclusions') }}) as named
        anti join {{ ref('measure_definitions') }} as definitions on named.measure = definitions.measure
    {% endset %}
    {% do refuse_if(problems) %}
{% endmacro %}


{# The value sets and drug lists that the measures read. #}
{% macro measure_value_sets() %}
    select {{ each_word('value_sets') }} as value_set from {{ ref('measure_definitions') }}
    union all
    select value_set from {{ ref('measure_exclusions') }}
{% endmacro %}
