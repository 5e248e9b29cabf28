-- Inpatient and skilled-nursing bills, one row for each claim.
with typed as (
    select
        *,
        {{ stay_type() }} as stay_type,
        {{ line_cost() }} as line_cost,
        {{ to_day('coalesce(admission_date, claim_start_date)') }} as admission_day,
        {{ to_day('coalesce(discharge_date, claim_end_date)') }} as discharge_day
    from {{ ref('int_medical_lines') }}
)

select
    person_key,
    claim_id,
    stay_type,
    facility_npi,
    admission_day as start_day,
    greatest(admission_day, max(discharge_day)) as end_day,
    {{ final_disposition('end_day') }} as discharge_disposition_code,
    {{ text_at_max('diagnosis_code_1', 'end_day') }} as principal_diagnosis,
    sum(try_cast(paid_amount as decimal(18, 4))) as paid_amount,
    {{ total_money('line_cost') }} as cost
from typed
where stay_type is not null
group by person_key, claim_id, stay_type, facility_npi, admission_day
-- Money paid back on a claim that is not in the data shows no stay.
having max(coalesce(line_cost, 0)) >= 0
