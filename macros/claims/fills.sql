{# The optional columns of a fill. int_pharmacy_store keeps only those supplied, since even nulls take time to write. #}
{% macro fill_details() %}
    {{ return([
        'claim_line_number', 'quantity', 'daily_dose', 'prescribing_provider_npi', 'dispensing_provider_npi',
        'paid_amount', 'allowed_amount', 'copayment_amount', 'payer', 'claim_status', 'processed_at',
    ]) }}
{% endmacro %}


{# Each of `fills`, which has person_key, fill_day and payer, under every plan_year_key in whose rates it counts. #}
{% macro in_plan_years(fills) %}
    {% set payers = ref('int_payers') %}
    select spans.plan_year_key, fills.*
    from {{ fills }} as fills
    inner join {{ ref('int_plan_years') }} as spans
        on fills.person_key = spans.person_key and fills.fill_day between spans.start_day and spans.end_day
    {% if 'payer' in input_columns('pharmacy_claim') %}
        left join {{ payers }} as payers on fills.payer = payers.written_payer
        where {{ counts_for_payer('payers.payer', 'spans.payer') }}
    {% endif %}
{% endmacro %}
