/*
input: medical_claim
columns: [eob_patient, eob_status, started_on, diagnoses]
uses: {deletions: [fhir_deleted_type, fhir_deleted_id]}
*/
{% from 'fhir/_claims.sql' import with_ledger_columns with context %}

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
    -- CMS calls a skilled nursing or hospice claim inpatient too, and some facility claims professional.
    case
        when contains(kind, 'snf') then 'snf'
        when contains(kind, 'hospice') then 'hospice'
        when regexp_matches(kind, 'outpatient|hha') then 'outpatient'
        when regexp_matches(kind, 'professional|carrier|dme') then 'professional'
        when contains(kind, 'inpatient') and not coalesce(regexp_matches(bill_type, '^0?(18|2|8)'), false) then 'inpatient'
        else 'institutional'
    end as claim_type,
    started_on as claim_start_date,
    ended_on as claim_end_date,
    if(claim_type in ('inpatient', 'snf', 'institutional'), admitted_on, null) as admission_date,
    if(claim_type in ('inpatient', 'snf', 'institutional'), discharged_on, null) as discharge_date,
    discharge_status as discharge_disposition_code,
    bill_type as bill_type_code,
    revenue as revenue_center_code,
    place as place_of_service_code,
    hcpcs as hcpcs_code,
    clinician as rendering_npi,
    if(claim_type = 'professional', null, facility) as facility_npi,
    paid_amount,
    allowed_amount,
    icd_version as diagnosis_code_type,
    {% for position in range(1, 26) %}
        split_part(diagnoses, ' ', {{ position }}) as diagnosis_code_{{ position }},
    {% endfor %}
from ({{ with_ledger_columns() }})
