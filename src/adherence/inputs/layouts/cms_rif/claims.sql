/*
input: medical_claim
columns: [bene_id, clm_id, nch_clm_type_cd, clm_from_dt, clm_thru_dt]
*/
{% from '_columns.sql' import any_of, total with context %}
{% from '_medicare.sql' import claim_type, final_action with context %}

with lines as (
    select
        *,
        coalesce({{ any_of('clm_line_num', 'line_num') }}, '1') as claim_line_number,
        -- A facility's payment is repeated on every line of its claim.
        try_cast(claim_line_number as int)
        = min(try_cast(claim_line_number as int)) over (partition by clm_id, claim_status, row_problem) as is_first_line,
        coalesce({{ any_of('prncpal_dgns_cd') }} != coalesce({{ any_of('icd_dgns_cd1') }}, ''), false) as has_separate_principal
    from ({{ final_action('clm_id') }})
)

select
    source_file,
    row_number,
    row_problem,
    bene_id as person_id,
    clm_id as claim_id,
    claim_status,
    claim_line_number,
    {{ claim_type('nch_clm_type_cd') }} as claim_type,
    clm_from_dt as claim_start_date,
    clm_thru_dt as claim_end_date,
    if(claim_type in ('inpatient', 'snf'), {{ any_of('clm_admsn_dt') }}, null) as admission_date,
    if(claim_type in ('inpatient', 'snf'), {{ any_of('nch_bene_dschrg_dt') }}, null) as discharge_date,
    {{ any_of('ptnt_dschrg_stus_cd') }} as discharge_disposition_code,
    {{ any_of('clm_fac_type_cd') }} || {{ any_of('clm_srvc_clsfctn_type_cd') }}
    || coalesce({{ any_of('clm_freq_cd') }}, '1') as bill_type_code,
    {{ any_of('rev_cntr') }} as revenue_center_code,
    {{ any_of('line_place_of_srvc_cd') }} as place_of_service_code,
    {{ any_of('hcpcs_cd') }} as hcpcs_code,
    {{ any_of('prf_physn_npi', 'rndrng_physn_npi', 'at_physn_npi', 'prvdr_npi') }} as rendering_npi,
    {{ any_of('org_npi_num') }} as facility_npi,
    coalesce({{ any_of('line_nch_pmt_amt') }}, if(is_first_line, {{ any_of('clm_pmt_amt') }}, '0')) as paid_amount,
    coalesce({{ total('line_alowd_chrg_amt') }}, if(is_first_line, coalesce({{ total('nch_carr_clm_alowd_amt') }}, {{ total(
        'clm_pmt_amt', 'nch_prmry_pyr_clm_pd_amt', 'nch_bene_ip_ddctbl_amt', 'nch_bene_pta_coinsrnc_lblty_am',
        'nch_bene_blood_ddctbl_lblty_am', 'nch_bene_ptb_ddctbl_amt', 'nch_bene_ptb_coinsrnc_amt',
    ) }}), 0)) as allowed_amount,
    case {{ any_of('prncpal_dgns_vrsn_cd', 'icd_dgns_vrsn_cd1') }}
        when '9' then 'icd-9-cm' when '0' then 'icd-10-cm'
    end as diagnosis_code_type,
    {{ any_of('prncpal_dgns_cd', 'icd_dgns_cd1') }} as diagnosis_code_1,
    {% for position in range(2, 26) %}
        if(
            has_separate_principal, {{ any_of('icd_dgns_cd%d' % (position - 1)) }}, {{ any_of('icd_dgns_cd%d' % position) }}
        ) as diagnosis_code_{{ position }},
    {% endfor %}
from lines
