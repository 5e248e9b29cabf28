{% set unit = ['window_key', 'measure'] %}
{% set limit_days, warning_days = 30, 15 %}

-- The drugs whose prescribers can close each kind of gap.
with lists as (
    {% for measure, drug_list in [
        ('supd', 'supd_diabetes_drugs'), ('spd_received', 'diabetes_drugs'), ('cob', 'opioid_drugs'), ('cob', 'benzodiazepine_drugs'),
        ('poly_ach', 'anticholinergic_drugs'), ('poly_cns', 'cns_drugs'),
    ] %}
        select '{{ measure }}' as measure, '{{ drug_list }}' as drug_list
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

-- A refill would bring a member who is short of fills into the rate and its numerator at once, so they are listed too.
gaps as (
    select
        {{ columns_of('results', unit + ['person_key', 'payer', 'calendar_year']) }},
        case when together.measure is null then 'no_statin' else 'nearing_overlap' end as gap,
        results.exclusion_reason is null as in_denominator,
        together.shared_days,
        together.dispensed_days
    from {{ ref('int_measure_results') }} as results
    inner join {{ ref('int_measure_windows') }} as windows on results.window_key = windows.window_key
    left join {{ ref('int_drug_overlaps') }} as together on {{ same_keys('results', 'together', unit) }}
    where
        results.payer is not null
        and windows.last_day < windows.period_end_day and windows.last_enrolled_day = windows.period_end_day
        and not results.in_numerator and results.exit_day is null
        and (
            results.measure in ('supd', 'spd_received') and results.exclusion_reason is null
            or together.dispensed_days >= {{ warning_days }} and not together.is_bound_to_meet
            and together.days_with_any_drug + windows.period_end_day - windows.last_day >= {{ limit_days }}
        )
),

fills as (
    select {{ columns_of('gaps', unit) }}, fills.ingredient, fills.fill_day, fills.prescribing_provider_npi as npi
    from {{ ref('int_measure_fills') }} as fills
    inner join lists on fills.drug_list = lists.drug_list
    inner join gaps on fills.window_key = gaps.window_key and lists.measure = gaps.measure
),

{% for name, column in [('drugs', 'ingredient'), ('prescribers', 'npi')] %}
    {{ name }} as (
        select {{ unit | join(', ') }}, {{ sorted_list(column) }} as names, {{ text_at_max(column, 'last_fill_day') }} as latest,
            max(last_fill_day) as last_fill_day
        from (
            select {{ unit | join(', ') }}, {{ column }}, max(fill_day) as last_fill_day
            from fills
            group by {{ unit | join(', ') }}, {{ column }}
        ) as named
        group by {{ unit | join(', ') }}
    ){{ ',' if not loop.last }}
{% endfor %}

select
    persons.person_id,
    gaps.payer,
    gaps.measure,
    gaps.calendar_year as measurement_year,
    gaps.gap,
    gaps.in_denominator,
    gaps.shared_days as days_together,
    gaps.dispensed_days as days_dispensed_together,
    drugs.names as drugs,
    {{ to_date('drugs.last_fill_day') }} as last_fill_date,
    prescribers.latest as prescribing_provider_npi,
    prescribers.names as prescriber_npis
from gaps
inner join {{ ref('int_persons') }} as persons on gaps.person_key = persons.person_key
left join drugs on {{ same_keys('gaps', 'drugs', unit) }}
left join prescribers on {{ same_keys('gaps', 'prescribers', unit) }}
{{ unless_died_in_hospital('gaps.person_key', 'drugs.last_fill_day') }}
where not persons.death_flag
