/*
input: medical_claim
columns: [cur_clm_uniq_id, bene_mbi_id, clm_type_cd, clm_from_dt, clm_thru_dt, clm_pmt_amt, clm_adjsmt_type_cd]
uses:
  crosswalk: [crnt_num, prvs_num, prvs_id_efctv_dt]
  revenue_lines: [cur_clm_uniq_id, clm_line_num, clm_line_prod_rev_ctr_cd, clm_line_hcpcs_cd]
  diagnoses: [cur_clm_uniq_id, clm_val_sqnc_num, clm_dgns_cd]
*/
{% from '_medicare.sql' import claim_type with context %}
{% from 'cclf/_feed.sql' import code_type, day_key, given, is_whole, records, with_cancellations_paired with context %}

with bills as (
    {{ with_cancellations_paired(
        records([given('clm_blg_prvdr_oscar_num', 'prvdr_oscar_num'), day_key('clm_from_dt'), day_key('clm_thru_dt')]), 'clm_pmt_amt'
    ) }}
),

lines as (
    {% if 'revenue_lines' in has %}
        select cur_clm_uniq_id as bill, try_cast(clm_line_num as int) as line, clm_line_prod_rev_ctr_cd as revenue, clm_line_hcpcs_cd as hcpcs
        from revenue_lines
        qualify row_number() over (partition by bill, line order by row_key desc) = 1
    {% else %}
        select null::varchar as bill, null::int as line, null::varchar as revenue, null::varchar as hcpcs
    {% endif %}
),

listed as (
    {% if 'diagnoses' in has %}
        select bill, list(code order by place, code) as codes
        from (
            select cur_clm_uniq_id as bill, clm_dgns_cd as code, min(try_cast(clm_val_sqnc_num as int)) as place
            from diagnoses
            where clm_dgns_cd != '~'
            group by bill, code
        )
        group by bill
    {% else %}
        select null::varchar as bill, []::varchar[] as codes
    {% endif %}
),

joined as (
    select
        bills.*,
        lines.* exclude (bill),
        row_number() over (partition by row_key order by line) = 1 as is_first_line,
        {{ given('prncpl_dgns_cd') }} as principal,
        list_filter(listed.codes, lambda code: code is distinct from principal) as others
    from bills
    left join lines on cur_clm_uniq_id = lines.bill and row_problem is null and {{ is_whole('lines.bill') }}
    left join listed on cur_clm_uniq_id = listed.bill and {{ is_whole('listed.bill') }}
)

select
    source_file,
    row_number,
    row_problem,
    bene_mbi_id as person_id,
    cur_clm_uniq_id as claim_id,
    coalesce(line, 1) as claim_line_number,
    if(is_void, 'reversed', 'paid') as claim_status,
    processed_at,
    {{ claim_type('clm_type_cd') }} as claim_type,
    clm_from_dt as claim_start_date,
    clm_thru_dt as claim_end_date,
    {{ given('bene_ptnt_stus_cd') }} as discharge_disposition_code,
    -- The corrections are settled above, so a frequency of 7 or 8 must not act again.
    {{ given('clm_bill_fac_type_cd') }} || {{ given('clm_bill_clsfctn_cd') }}
    || translate(coalesce({{ given('clm_bill_freq_cd') }}, '1'), '78', '11') as bill_type_code,
    nullif(revenue, '~') as revenue_center_code,
    nullif(hcpcs, '~') as hcpcs_code,
    {{ given('atndg_prvdr_npi_num') }} as rendering_npi,
    {{ given('fac_prvdr_npi_num') }} as facility_npi,
    if(is_first_line and not is_cancellation, clm_pmt_amt, '0') as paid_amount,
    {{ code_type() }} as diagnosis_code_type,
    principal as diagnosis_code_1,
    {% for position in range(2, 26) %}
        others[{{ position - 1 }}] as diagnosis_code_{{ position }},
    {% endfor %}
from joined
