-- A selection of this mart also publishes the detail behind it.
-- depends_on: {{ ref('part_d_rates') }}
{% set key = ['payer', 'measure', 'measurement_year'] %}
{% set rate = key + ['denominator', 'numerator', 'rate', 'is_year_to_date', 'rate_to_date'] %}
{% set about_cuts = ['plan_type', 'star_year', 'is_own', 'assumption'] %}

-- The forecast is a Python model. Where those are off, an open year gets no stars, since a rate to date misleads.
with forecasts as (
    {% if is_embedded() %}
        select {{ key | join(', ') }}, rate, expected_denominator from {{ ref('rate_forecasts') }}
    {% else %}
        select {{ key | join(', ') }}, rate, denominator as expected_denominator from {{ ref('measure_rates') }} where false
    {% endif %}
),

rates as (
    select {{ key | join(', ') }}, denominator, cast(numerator as double) as numerator, rate, is_year_to_date, null as rate_to_date
    from {{ ref('measure_rates') }}
    where not is_year_to_date
    union all
    select
        {{ columns_of('to_date', key) }},
        forecasts.expected_denominator as denominator,
        forecasts.rate * forecasts.expected_denominator as numerator,
        forecasts.rate,
        to_date.is_year_to_date,
        to_date.rate as rate_to_date
    from {{ ref('measure_rates') }} as to_date
    left join forecasts on {{ same_keys('to_date', 'forecasts', key) }}
    where to_date.is_year_to_date
),

tested as (
    select
        {{ columns_of('rates', rate) }},
        {{ columns_of('cuts', about_cuts + ['stars', 'cut_point']) }},
        late.fills_begin_on,
        -- CMS gives no rate to a denominator of 30 or fewer.
        rates.denominator > 30 and late.calendar_year is null as is_rated,
        cast(case
            when cuts.higher_is_better then ceil((cuts.boundary_in_200ths * rates.denominator - 200 * rates.numerator) / 200)
            else floor((200 * rates.numerator - cuts.boundary_in_200ths * rates.denominator) / 200) + 1
        end as bigint) as shortfall
    from rates
    inner join {{ ref('int_star_cut_points') }} as cuts on {{ same_keys('rates', 'cuts', key) }}
    left join ({{ late_years() }}) as late on rates.measurement_year = late.calendar_year
),

rated as (
    select
        {{ (rate + about_cuts) | join(', ') }},
        fills_begin_on,
        case when is_rated then coalesce(max(case when shortfall <= 0 then stars end), 1) end as estimated_stars,
        min_by(cut_point, case when is_rated and shortfall > 0 then stars end) as next_star_percent,
        min(case when is_rated and shortfall > 0 then shortfall end) as members_to_next_star
    from tested
    group by {{ (rate + about_cuts) | join(', ') }}, fills_begin_on, is_rated
)

select
    {{ key | join(', ') }},
    denominator,
    cast(round(numerator) as bigint) as numerator,
    rate,
    is_year_to_date,
    plan_type,
    star_year as cut_points_star_year,
    estimated_stars,
    next_star_percent,
    members_to_next_star,
    concat_ws(
        ' ',
        case
            when fills_begin_on is not null
                then 'No estimate: the fills begin on ' || cast(fills_begin_on as string) || ', so the rate is not for the whole year.'
            when is_year_to_date and rate is null then 'No estimate: the year is open, and there is no forecast of its end.'
            else
                'Estimate from ' || case when is_year_to_date then 'a forecast of the' else 'the' end || ' unadjusted year-end rate and '
                || case when is_own then 'your ' else 'the ' end || cast(star_year as string) || ' ' || plan_type
                || ' cut points. Not a CMS rating.'
        end,
        assumption
    ) as basis,
    rate_to_date
from rated
