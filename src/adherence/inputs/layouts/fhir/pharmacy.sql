/*
input: pharmacy_claim
columns: [eob_patient, eob_status, served_on, supply]
uses:
  covers: [coverage_patient, coverage_status, coverage_kind]
  deletions: [fhir_deleted_type, fhir_deleted_id]
*/
{% from 'fhir/_claims.sql' import with_ledger_columns with context %}
{% from 'fhir/_deletions.sql' import is_deleted with context %}

{% if 'covers' in has %}
    -- Only cover that surely enrolls the member under one name gives a payer. CMS's does not, as it names a contract for each month.
    with payors as (
        select coverage_patient, coverage_id, min(payor) as payor
        from covers
        group by all
        having count(distinct payor) = 1 and bool_and(
            month is null and not coalesce(regexp_matches(coverage_kind, '^part .$|dental|dentprg|vispol|vision'), false)
            and coalesce(coverage_status = 'active' or coverage_status = 'cancelled' and ended_on is not null, false)
            and not {{ is_deleted('Coverage', 'coverage_id', 'coverage_updated') }}
        )
    )
{% endif %}

select
    source_file,
    row_number,
    row_problem,
    person_id,
    claim_id,
    claim_line_number,
    claim_status,
    original_claim_id,
    processed_at,
    {% if 'covers' in has %}
        -- Under two payers, the versions of one resource would be two claims.
        first_value(payor) over (
            partition by person_id, coalesce(eob_resource_id, source_file || ':' || row_number)
            order by try_cast(processed_at as timestamptz) desc nulls last, row_key desc
        ) as payer,
    {% endif %}
    served_on as dispensing_date,
    ndc as ndc_code,
    rxnorm as rxnorm_code,
    drug as drug_name,
    supply as days_supply,
    quantity,
    prescriber as prescribing_provider_npi,
    pharmacy as dispensing_provider_npi,
    paid_amount,
    allowed_amount,
    patient_paid as copayment_amount
from ({{ with_ledger_columns() }})
{% if 'covers' in has %}left join payors on person_id = coverage_patient and eob_coverage = coverage_id{% endif %}
