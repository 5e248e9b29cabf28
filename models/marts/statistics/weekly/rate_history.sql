{{ config(materialized='view') }}

-- Publishing fills in built_at.
{% set entries %}
    select
        rates.payer,
        rates.measure,
        rates.measurement_year,
        cast(null as timestamp) as built_at,
        rates.denominator,
        rates.numerator,
        rates.rate,
        forecasts.rate as forecast_rate,
        cast(null as string) as payer_code
    from {{ ref('measure_rates') }} as rates
    left join {{ ref('rate_forecasts') }} as forecasts
        on {{ same_keys('rates', 'forecasts', ['payer', 'measure', 'measurement_year']) }}
{% endset %}

-- The code is worked out for the kept rows too, as those from an earlier release have none.
select * replace ({{ payer_code('payer') }} as payer_code)
from ({{ with_history(entries) }}) as history
