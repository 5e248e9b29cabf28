{{ config(post_hook="{{ adherence.check_crowded_persons() }}") }}

-- Every usable pharmacy row, reversals and repeats included, with integer keys.
{% set codes = ['ndc_code', 'rxnorm_code', 'drug_name'] | select('in', input_columns('pharmacy_claim')) | list %}

select
    claims.row_key,
    claims.source_file,
    claims.row_number,
    persons.person_key,
    products.product_key,
    products.code_key,
    {{ to_day('claims.dispensing_date') }} as fill_day,
    claims.days_supply,
    claims.is_reversal,
    {% for column in fill_details() if column in input_columns('pharmacy_claim') %}
        claims.{{ column }},
    {% endfor %}
    case when claims.claim_id is not null then {{ row_hash(['claims.claim_id']) }} end as claim_key
from {{ ref('stg_pharmacy_claim') }} as claims
inner join {{ ref('int_products') }} as products
    on {{ same_keys('claims', 'products', codes or ['ndc_code'], 'is not distinct from') }}
inner join {{ ref('int_persons') }} as persons on claims.person_id = persons.person_id
where claims.rejection_reason is null
