{# `source` with the columns of the ledger. Import this file `with context`. #}
{% from '_columns.sql' import left_out with context %}
{% from 'fhir/_deletions.sql' import is_deleted with context %}

{% macro with_ledger_columns() -%}
    with numbers as (
        select eob_resource_id as known_id, min(eob_number) as known_number from source group by eob_resource_id
    ),

    -- A server marks an old version after it stores the new one, which under the same number it would seem to cancel.
    outlived as (
        select distinct old.eob_resource_id as outlived_id
        from (from source where eob_is_replaced is not null or eob_status != 'active') as old
        inner join source as new using (eob_patient, eob_number)
        where
            old.eob_resource_id != new.eob_resource_id and new.eob_status = 'active' and new.eob_is_replaced is null
            and (old.eob_is_replaced is not null or new.eob_prior_id = old.eob_resource_id)
    )

    select
        source.* exclude (row_problem),
        {{ left_out({
            'deleted by the server': is_deleted('ExplanationOfBenefit', 'eob_resource_id', 'eob_updated'),
            'an estimate or prior authorization': "eob_use != 'claim'",
            'a claim that is not yet adjudicated': "eob_status = 'draft' or eob_outcome = 'queued'",
            'a version that another replaces under the same number': 'outlived_id is not null',
            'a dental or vision claim': "regexp_matches(kind, '\\b(oral|vision)\\b')" if 'kind' in columns else 'false',
        }) }},
        eob_patient as person_id,
        coalesce(eob_number, eob_resource_id) as claim_id,
        line as claim_line_number,
        case
            when eob_is_replaced is not null or eob_is_deleted is not null or eob_status = 'entered-in-error' then 'reversed'
            when eob_status = 'cancelled' and coalesce(eob_prior_number, eob_prior_id) is not null then 'reversal'
            when eob_status = 'cancelled' then 'reversed'
            when eob_is_denied is not null or eob_outcome = 'error' then 'denied'
        end as claim_status,
        coalesce(numbers.known_number, numbers.known_id, eob_prior_number, eob_prior_id) as original_claim_id,
        -- The time only orders versions, so a placeholder in it is no reason to lose the claim.
        if(regexp_matches(eob_updated, '^\d{4}-'), eob_updated, null) as processed_at,
        paid as paid_amount,
        allowed as allowed_amount
    from source
    left join numbers on eob_prior_id = numbers.known_id
    left join outlived on eob_resource_id = outlived_id
{%- endmacro %}
