{{ config(post_hook="{{ adherence.check_doses() }}") }}

-- The fills of follow-up as one sequence for each person and class, each with the day its supply would run out.
-- Supply carries over within a chain. A dose is counted in millionths, so that the shift stays in whole numbers.
{% set unit = ['person_key', 'class_key'] %}
{% set cma, episodes = (setting('cma'), setting('episodes')) if execute else ({}, {}) %}

with given as (
    select
        fills.person_key,
        products.class_key,
        products.medication_key,
        fills.fill_day as dispensed_day,
        fills.days_supply as supplied_days,
        windows.followup_close_day,
        windows.has_several_drugs,
        {% for name, dose in [
            ('stated_dose', 'fills.daily_dose'), ('derived_dose', 'fills.quantity * products.milligrams / fills.days_supply'),
        ] %}
            case when {{ dose }} between 1e-6 and 1e5 then cast(round({{ dose }} * 1e6) as bigint) end
                as {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
    from {{ ref('int_fills') }} as fills
    inner join {{ ref('int_class_products') }} as products on fills.product_key = products.product_key
    inner join {{ ref('int_cma_windows') }} as windows
        on
            fills.person_key = windows.person_key and products.class_key = windows.class_key
            and fills.fill_day between windows.followup_start_day and windows.followup_close_day
),

-- Doses are compared only where all of a sequence's are known in the same way.
dosed as (
    select
        {{ (unit + ['medication_key', 'dispensed_day', 'supplied_days', 'followup_close_day', 'has_several_drugs']) | join(', ') }},
        {% if cma.dose_changes or episodes.end_on_dose_change %}
            case
                when bool_and(stated_dose is not null) over (partition by person_key, class_key) then stated_dose
                when bool_and(derived_dose is not null) over (partition by person_key, class_key) then derived_dose
            end as known_dose
        {% else %}
            cast(null as bigint) as known_dose
        {% endif %}
    from given
),

-- Of one day's fills the longest comes last, where its supply is kept.
{% set in_turn = 'dispensed_day, supplied_days, medication_key, known_dose nulls last' %}
{% set dose = 'coalesce(known_dose, 1)' if cma.dose_changes else 1 %}
sequenced as (
    select
        *,
        {{ dose }} as dose,
        cast(sum(supplied_days * {{ dose }}) over (
            partition by person_key, class_key order by {{ in_turn }} rows unbounded preceding
        ) as {{ 'bigint' if cma.dose_changes else 'int' }}) - supplied_days * {{ dose }} as supply_before,
        cast(row_number() over sequence as int) as fill_number,
        coalesce(lead(dispensed_day) over sequence, followup_close_day) as next_day,
        coalesce(lead(medication_key) over sequence != medication_key, false) as drug_changes_next,
        coalesce(lead(known_dose) over sequence != known_dose, false) as dose_changes_next,
        cast(sum(supplied_days) over (
            partition by person_key, class_key order by dispensed_day range between current row and current row
        ) as int) as supplied_on_day
    from dosed
    window sequence as (partition by person_key, class_key order by {{ in_turn }})
),

-- Most people keep to one drug, and their fills need no second sort to find their chain.
{% set earlier = 'over (partition by person_key, class_key order by fill_number rows between unbounded preceding and 1 preceding)' %}
{% set is_counted = 'true' if cma.dose_changes else 'has_several_drugs' if cma.carry_over == 'ingredient' else 'false' %}
{% set plain_chain = 'fill_number' if cma.carry_over == 'none' else 0 %}
chained as (
    select
        *,
        {% if cma.carry_over == 'ingredient' %}
            cast(count(case when drug_changes_next then 1 end) {{ earlier }} as int) as chain,
        {% else %}
            {{ plain_chain }} as chain,
        {% endif %}
        {% if cma.dose_changes %}
            cast(coalesce(sum((next_day - dispensed_day) * dose) {{ earlier }}, 0) as bigint) as fill_day,
        {% else %}
            dispensed_day as fill_day,
        {% endif %}
        supplied_days * dose as days_supply
    from sequenced
    where {{ is_counted }}
    union all
    select *, {{ plain_chain }} as chain, dispensed_day as fill_day, supplied_days as days_supply
    from sequenced
    where not {{ is_counted }}
)

select
    {{ (unit + cma_fill_columns()) | join(', ') }},
    followup_close_day,
    known_dose,
    drug_changes_next,
    dose_changes_next,
    run_out_day
from ({{ carry_over('chained', unit) }}) as carried
