{{ config(post_hook="{{ adherence.check_crowded_persons() }}") }}

-- Every usable pharmacy row, whatever becomes of it, with integer keys.
{% set codes = ['ndc_code', 'rxnorm_code', 'drug_name'] | select('in', input_columns('pharmacy_claim')) | list %}

with contents as (
    select product_key, {{ sorted_list("concat_ws(' ', ingredient, cast(is_systemic as string))") }} as ingredients
    from {{ ref('int_product_ingredients') }}
    group by product_key
),

-- Products of the same ingredients are one kind of drug, however they are coded.
products as (
    select
        products.*,
        case
            when products.code_key is not null then cast(dense_rank() over (
                order by contents.ingredients nulls last, case when contents.ingredients is null then products.code_key end nulls last
            ) as int)
        end as kind_key
    from {{ ref('int_products') }} as products
    left join contents on products.product_key = contents.product_key
    where products.claim_rows > 0
)

select
    {{ columns_of('claims', ['row_key', 'source_file', 'row_number', 'file_series']) }},
    persons.person_key,
    products.product_key,
    products.kind_key,
    {{ to_day('claims.dispensing_date') }} as fill_day,
    claims.days_supply,
    claims.is_reversal,
    claims.is_refund,
    {% for column in fill_details() if column in input_columns('pharmacy_claim') %}
        claims.{{ column }},
    {% endfor %}
    {{ claim_key('claims.original_claim_id') }} as original_key,
    {{ claim_key('claims.claim_id') }} as claim_key
from {{ ref('stg_pharmacy_claim') }} as claims
-- Rejected rows are dropped by the join. After a filter, the planner would expect fewer claims than people, and hold them in memory.
inner join {{ ref('int_person_keys') }} as persons
    on case when claims.rejection_reason is null then claims.person_id end = persons.person_id
left join products on {{ same_keys('claims', 'products', codes or ['ndc_code'], 'is not distinct from') }}
