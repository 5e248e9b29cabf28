{% set start_column = 'enrollment_start_date' if 'enrollment_start_date' in input_columns('eligibility') else 'enrollment_month' %}

with given as (
    {{ input('eligibility') }}
),

-- A row with a month speaks for that month alone. Any dates beside it can only shorten it.
dated as (
    select
        *,
        greatest(enrollment_start_date, cast(date_trunc('month', enrollment_month) as date)) as start_date,
        least(enrollment_end_date, last_day(enrollment_month)) as end_date
    from given
)

select
    row_key,
    source_file,
    row_number,
    file_series,
    file_date,
    person_id,
    written_person_id,
    start_date as enrollment_start_date,
    end_date as enrollment_end_date,
    case when {{ is_plausible('birth_date') }} then birth_date end as birth_date,
    case when {{ is_plausible('death_date') }} then death_date end as death_date,
    coalesce(death_flag, false) as death_flag,
    case
        when lower(gender) in ('f', 'female') then 'female'
        when lower(gender) in ('m', 'male') then 'male'
        else lower(gender)
    end as gender,
    race,
    coalesce(payer, 'unknown') as payer,
    plan,
    state,
    zip_code,
    {{ zero_pad('dual_status_code', 2) }} as dual_status_code,
    coalesce(hospice_flag, false) as hospice_flag,
    coalesce(esrd_flag, false) or coalesce(medicare_status_code in ('11', '21', '31'), false) as esrd_flag,
    coalesce(drug_coverage, true) as drug_coverage,
    coalesce(medical_coverage, true) as medical_coverage,
    lis_flag,
    disability_flag,
    case {{ replace_all('upper(plan_type)', '[^A-Z]', '') }} when 'MAPD' then 'MA-PD' when 'PDP' then 'PDP' else plan_type end as plan_type,
    case
        when row_problem is not null then row_problem
        when person_id is null then 'person_id is missing'
        when start_date is null then '{{ start_column }} is missing'
        when dated.enrollment_end_date < dated.enrollment_start_date then 'enrollment_end_date is before enrollment_start_date'
        when end_date < start_date then 'enrollment_month is outside the enrollment dates'
    end as rejection_reason
from dated
