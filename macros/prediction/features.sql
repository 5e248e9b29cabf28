{# The columns of adherence_features other than its key. #}
{% macro feature_columns() %}
    {% set declared = graph.nodes['model.adherence.adherence_features'].columns if execute else [] %}
    {{ return(declared | reject('in', ['person_id', 'period_start']) | list) }}
{% endmacro %}


{# The mean PDC of the rows that meet `condition`. Summed as decimals, so that their order can't move a digit. #}
{% macro mean_pdc(condition) -%}
    {{ ratio(
        'sum(case when ' ~ condition ~ ' then cast(' ~ ratio('days_covered', 'days_observed') ~ ' as decimal(14, 12)) end)',
        'count(case when ' ~ condition ~ ' then 1 end)'
    ) }}
{%- endmacro %}


{# Use, cost sharing and regimen complexity for each `keys`. `fills` has those and the columns of int_fills. #}
{% macro fill_features(fills, keys) %}
    with ingredients as (
        select * from {{ ref('int_product_ingredients') }}
    ),

    marked as (
        select fills.*, chronic.product_key is not null as is_chronic
        from {{ fills }} as fills
        left join (select distinct product_key from ingredients where class_key is not null) as chronic
            on fills.product_key = chronic.product_key
    ),

    totals as (
        select
            {{ keys | join(', ') }},
            cast(count(*) as int) as fills,
            cast(count(distinct fill_day) as int) as fill_dates,
            cast(count(distinct prescribing_provider_npi) as int) as prescribers,
            cast(count(distinct dispensing_provider_npi) as int) as pharmacies,
            {{ total_money('coalesce(allowed_amount, paid_amount)') }} as drug_spending,
            {{ ratio(
                '30 * ' ~ total_money('case when is_chronic then copayment_amount end'),
                'sum(case when is_chronic and copayment_amount is not null then days_supply end)'
            ) }} as copayment_per_month,
            {{ ratio(
                'sum(case when is_chronic and days_supply >= 84 then days_supply else 0 end)',
                'sum(case when is_chronic then days_supply end)'
            ) }} as long_supply_share,
            max(case when is_chronic then {{ ratio('quantity', 'days_supply') }} end) as most_units_per_day
        from marked
        group by {{ keys | join(', ') }}
    ),

    regimens as (
        select
            {{ columns_of('products', keys) }},
            cast(count(distinct ingredients.drug_key) as int) as ingredients,
            cast(count(distinct ingredients.class_key) as int) as chronic_classes,
            bool_or(ingredients.drug_class = 'antidepressants') as takes_antidepressant
        from (select distinct {{ keys | join(', ') }}, product_key from {{ fills }}) as products
        inner join ingredients on products.product_key = ingredients.product_key
        group by {{ columns_of('products', keys) }}
    )

    select totals.*, regimens.ingredients, regimens.chronic_classes, regimens.takes_antidepressant
    from totals
    left join regimens on {{ same_keys('totals', 'regimens', keys) }}
{% endmacro %}


{# In a select list: the columns of `fill_features`, left joined under the alias `fills`. #}
{% macro fill_feature_columns(fills) %}
    {% set drug_columns = input_columns('pharmacy_claim') %}
    {# No row means none, unless the input could not have shown any. #}
    {% for name, source in [
        ('fills', 'days_supply'),
        ('fill_dates', 'days_supply'),
        ('ingredients', 'days_supply'),
        ('chronic_classes', 'days_supply'),
        ('prescribers', 'prescribing_provider_npi'),
        ('pharmacies', 'dispensing_provider_npi'),
    ] %}
        case when {{ source in drug_columns }} then coalesce({{ fills }}.{{ name }}, 0) end as {{ name }},
    {% endfor %}
    case
        when {{ has_amounts('pharmacy_claim') }} and {{ fills }}.fills is null then 0
        else {{ fills }}.drug_spending
    end as drug_spending,
    coalesce({{ fills }}.takes_antidepressant, false) as takes_antidepressant,
    {{ fills }}.most_units_per_day,
    {{ fills }}.long_supply_share,
    {{ fills }}.copayment_per_month
{% endmacro %}


{# Aggregates over the rows of `eligibility` that cover a day, after `join_dual_codes`: is_female and is_dual_eligible. #}
{% macro enrollment_traits() %}
    bool_or(case when eligibility.gender in ('female', 'male') then eligibility.gender = 'female' end) as is_female,
    {% if 'dual_status_code' in input_columns('eligibility') %}
        bool_or(coalesce(dual_codes.is_dual, false))
    {% else %}
        cast(null as boolean)
    {% endif %} as is_dual_eligible
{% endmacro %}


{# Primary care is established by two or more visits, and over half of all, with one clinician. #}
{% macro is_established(most_visits, all_visits) -%}
    coalesce({{ most_visits }} >= 2 and 2 * {{ most_visits }} > {{ all_visits }}, false)
{%- endmacro %}
