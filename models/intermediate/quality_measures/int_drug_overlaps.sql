-- The days on which too many drugs were in hand, unshifted. For cob all opioids are one drug, and all benzodiazepines another.
-- A drug counts from its second fill date, but then with all of its days. So the days are counted once for each such date,
-- here called a level, among the drugs refilled by then. The last level also has the drugs that a refill would add.
-- Of that level, days_with_any_drug are the days so far, and dispensed_days also has those to come.
{% set unit = ['window_key', 'measure'] %}
{% set level = unit + ['too_many', 'last_day', 'level_day'] %}
{% set limit_days, never = 30, open_end_day() %}

with lists as (
    {% for measure, drug_list, too_many in [
        ('cob', 'opioid_drugs', 2), ('cob', 'benzodiazepine_drugs', 2), ('poly_ach', 'anticholinergic_drugs', 2),
        ('poly_cns', 'cns_drugs', 3),
    ] %}
        select '{{ measure }}' as measure, '{{ drug_list }}' as drug_list, {{ too_many }} as too_many
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

fills as (
    select
        {{ columns_of('fills', ['window_key', 'fill_day', 'days_supply'] + money_columns()) }},
        lists.measure,
        lists.too_many,
        case when lists.measure = 'cob' then fills.drug_list else fills.ingredient end as ingredient
    from {{ ref('int_measure_fills') }} as fills
    inner join lists on fills.drug_list = lists.drug_list
),

drugs as (
    {{ first_fill_dates('fills', unit + ['too_many', 'ingredient']) }}
),

levels as (
    select distinct {{ level | join(', ') }}, last_enrolled_day
    from (
        select
            {{ columns_of('drugs', unit + ['too_many']) }},
            {{ columns_of('windows', ['last_day', 'last_enrolled_day']) }},
            coalesce(drugs.refill_day, {{ never }}) as level_day,
            count(*) over (
                partition by {{ columns_of('drugs', unit) }} order by coalesce(drugs.refill_day, {{ never }}) range unbounded preceding
            ) as drugs_so_far
        from drugs
        inner join {{ ref('int_measure_windows') }} as windows on drugs.window_key = windows.window_key
        where drugs.refill_day is not null or drugs.measure = 'cob' or windows.last_day < windows.last_enrolled_day
    ) as ranked
    where drugs_so_far >= too_many
),

level_fills as (
    select
        {{ columns_of('levels', level) }},
        {{ columns_of('fills', ['ingredient', 'days_supply'] + money_columns()) }},
        fills.fill_day as start_day,
        least(fills.fill_day + fills.days_supply - 1, levels.last_enrolled_day) as end_day
    from fills
    inner join drugs on {{ same_keys('fills', 'drugs', unit + ['ingredient']) }}
    inner join levels on {{ same_keys('drugs', 'levels', unit) }} and coalesce(drugs.refill_day, {{ never }}) <= levels.level_day
),

stretches as (
    select
        *,
        sum(end_day - start_day + 1) over (partition by {{ level | join(', ') }} order by start_day rows unbounded preceding) as days_so_far
    from ({{ concurrent_drugs('level_fills', level, 'too_many') }}) as together
),

counted as (
    select
        {{ level | join(', ') }},
        sum(greatest(least(end_day, last_day) - start_day + 1, 0)) as shared_days,
        max(days_so_far) as dispensed_days,
        min(case when days_so_far >= {{ limit_days }} then greatest(end_day - days_so_far + {{ limit_days }}, level_day) end) as met_day,
        {{ money_totals() }},
        max(case when level_day < {{ never }} or measure = 'cob' then level_day end) over (
            partition by {{ unit | join(', ') }}
        ) as reported_level_day
    from stretches
    group by {{ level | join(', ') }}
),

together as (
    select
        {{ unit | join(', ') }},
        {% for column in ['shared_days'] + money_columns() %}
            max(case when level_day = reported_level_day then {{ column }} end) as {{ column }},
        {% endfor %}
        max(shared_days) as days_with_any_drug,
        max(dispensed_days) as dispensed_days,
        min(case when met_day <= last_day then met_day end) as numerator_day,
        min(met_day) < {{ never }} as is_bound_to_meet
    from counted
    group by {{ unit | join(', ') }}
),

users as (
    select {{ unit | join(', ') }}, min(index_day) as index_day, min(refill_day) as refill_day, count(refill_day) as drugs
    from drugs
    group by {{ unit | join(', ') }}
)

select
    users.*,
    cast(coalesce(together.shared_days, 0) as int) as shared_days,
    cast(coalesce(together.days_with_any_drug, 0) as int) as days_with_any_drug,
    cast(coalesce(together.dispensed_days, 0) as int) as dispensed_days,
    cast(together.numerator_day as int) as numerator_day,
    coalesce(together.is_bound_to_meet, false) as is_bound_to_meet,
    {{ columns_of('together', money_columns()) }}
from users
left join together on {{ same_keys('users', 'together', unit) }}
