/*
input: openings
columns: [dose_timestamp, dose_timestamp_utc]
*/
{% from '_columns.sql' import any_of with context %}
{% from 'caps/_ids.sql' import file_stem, filled_down %}
-- eCAP. One export leaves out its first two headings, so each value is two columns right of its name.
with aligned as (
    select
        *,
        regexp_full_match(dose_timestamp, '\d{1,5}') and {{ any_of('dose_group') }} like '%T%:%' as is_shifted,
        if(is_shifted, {{ any_of('package_id') }}, {{ any_of('subject_id', 'patient_id', 'patient') }}) as given_person,
        if(is_shifted, {{ any_of('dose_index') }}, {{ any_of('package_id', 'ecm_id') }}) as given_device
    from source
)

select
    source_file,
    row_number,
    row_problem,
    coalesce({{ filled_down('given_person') }}, {{ file_stem() }}) as person_id,
    if(is_shifted, {{ any_of('dose_group') }}, dose_timestamp) as opened_at,
    {{ filled_down('given_device') }} as device_id
from aligned
