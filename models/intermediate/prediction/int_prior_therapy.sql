-- Adherence in the year before each period, and the years of routine before that.
-- depends_on: {{ ref('int_class_days') }}, {{ ref('int_period_supply') }}, {{ ref('int_enrollment_spans') }}
-- depends_on: {{ ref('int_fills') }}, {{ ref('int_product_ingredients') }}
{% set keys = ['person_key', 'period_start_day', 'class_key'] %}

with periods as (
    select * from {{ ref('int_feature_periods') }}
),

{% if setting('period_start') %}
    -- With one study period, the year before it has not been measured yet.
    year_before as (
        select
            periods.history_start_day as period_start_day,
            periods.period_start_day - 1 as period_end_day,
            periods.period_start_day - 1 as measured_end_day
        from periods
    ),

    observed as ({{ observed_spans(ref('int_enrollment_spans'), 'year_before') }}),

    fills as (
        select fills.person_key, fills.period_start_day, drugs.drug_key, drugs.class_key, fills.fill_day, fills.days_supply
        from ({{ period_fills(ref('int_fills'), 'observed', setting('lookback_days') | int) }}) as fills
        inner join {{ ref('int_product_ingredients') }} as drugs on fills.product_key = drugs.product_key
        where drugs.class_key is not null
    ),

    runs as ({{ supply_runs('fills', keys + ['drug_key']) }}),

    class_days as ({{ study_days('runs', 'observed', keys, setting('termination_gap_days') | int) }}),
{% else %}
    runs as (select * from {{ ref('int_period_supply') }}),

    class_days as (select * from {{ ref('int_class_days') }}),
{% endif %}

supply_ends as (
    select {{ keys | join(', ') }}, max(end_day) as end_day
    from runs
    where period_start_day in (select periods.history_start_day from periods)
    group by {{ keys | join(', ') }}
),

years as (
    select
        class_days.person_key,
        class_days.period_start_day,
        max(class_days.days_covered) as routine_days,
        {{ mean_pdc('true') }} as pdc,
        min({{ ratio('days_covered', 'days_observed') }}) as lowest_pdc,
        bool_or(class_days.days_covered < classes.threshold * class_days.days_observed) as is_nonadherent,
        bool_or(class_days.ends_in_stop) as has_stopped,
        min(supply_ends.end_day) as first_end_day
    from class_days
    inner join {{ ref('int_drug_classes') }} as classes on class_days.class_key = classes.class_key
    left join supply_ends on {{ same_keys('class_days', 'supply_ends', keys) }}
    group by class_days.person_key, class_days.period_start_day
),

earlier as (
    select years.*, periods.period_start_day as for_day, years.period_start_day = periods.history_start_day as is_latest
    from years
    inner join periods on years.period_start_day <= periods.history_start_day
)

select
    person_key,
    for_day as period_start_day,
    {{ ratio('sum(routine_days)', 365) }} as years_of_routine,
    max(case when is_latest then pdc end) as prior_pdc,
    max(case when is_latest then lowest_pdc end) as prior_lowest_pdc,
    bool_or(case when is_latest then is_nonadherent end) as was_nonadherent,
    bool_or(case when is_latest then has_stopped end) as had_stopped,
    cast(max(case when is_latest then greatest(for_day - 1 - first_end_day, 0) end) as int) as days_without_supply
from earlier
group by person_key, for_day
