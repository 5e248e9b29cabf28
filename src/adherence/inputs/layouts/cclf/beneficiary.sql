/*
input: eligibility
columns: [bene_mbi_id, bene_dob, bene_part_a_enrlmt_bgn_dt, bene_part_b_enrlmt_bgn_dt]
uses: {crosswalk: [crnt_num, prvs_num, prvs_id_efctv_dt]}
is_fallback: true
*/
{% from '_columns.sql' import left_out with context %}
{% from '_medicare.sql' import demographics with context %}
{% from 'cclf/_feed.sql' import day, file_day, given, with_current_mbi with context %}

with listed as (
    select *, {{ file_day() }} as file_day from ({{ with_current_mbi() }})
),

-- A name gives the organization, and the performance year after a Y or, in a run-out file, an R.
files as (
    select
        source_file,
        file_day,
        regexp_extract(upper(source_file), '.*\b(\w+)\.ACO\.ZC', 1) as organization,
        regexp_extract(upper(source_file), '.*\.ZC8([YR])\d\d\.', 1) = 'R' as is_run_out,
        make_date(2000 + try_cast(regexp_extract(upper(source_file), '.*\.ZC8[YR](\d\d)\.', 1) as int), 12, 31) as year_end
    from (select distinct source_file, file_day from listed)
),

-- CMS sends no more claims for someone whom the next regular file does not list, nor any of a later year in a run-out file.
-- Another organization's file comes on a day of its own, and shows only after over a month that a feed has stopped.
reaches as (
    select
        files.source_file,
        least(
            min(later.file_day) - 1,
            if(files.is_run_out or arg_min(later.year_end, (later.file_day, later.year_end)) > files.year_end, files.year_end, null)
        ) as last_day
    from files
    left join files as later
        on not later.is_run_out and later.file_day > files.file_day + if(later.organization = files.organization, 0, 45)
    group by files.source_file, files.is_run_out, files.year_end
),

-- Files without a date in their names are all kept, for the usual rules about later files.
ranked as (
    select
        *,
        rank() over (
            partition by current_mbi, file_day is null
            order by last_day desc nulls first, file_day desc, if(file_day is null, row_key >> 36, 0) desc
        ) as recency,
        file_day is not null and recency > 1 as is_outdated
    from listed
    left join reaches using (source_file)
),

-- A file gives only the latest hospice period. An earlier one stands unless a later file's starts no later, and so corrects it.
-- One that was never seen to end lasts as far as the last file that gave it.
earlier_hospice as (
    select
        current_mbi,
        file_day is null as is_undated,
        {{ given('bene_rng_bgn_dt') }} as hospice_start,
        coalesce({{ given('bene_rng_end_dt') }}, greatest(last_day, {{ day('hospice_start') }})::varchar) as hospice_end
    from ranked
    where hospice_start is not null
    qualify recency > 1 and {{ day('hospice_start') }} < coalesce(min({{ day('hospice_start') }}) over (
        partition by current_mbi, is_undated order by recency range between unbounded preceding and 1 preceding
    ), 'infinity')
),

-- Each hospice period is also a span. Earlier ones go with the member's latest row, which would otherwise replace them.
spans as (
    select *, null as hospice_start, null as hospice_end from ranked
    union all
    select *, {{ given('bene_rng_bgn_dt') }} as hospice_start, {{ given('bene_rng_end_dt') }} as hospice_end
    from ranked
    where hospice_start is not null and not is_outdated
    union all
    select ranked.*, hospice_start, hospice_end
    from ranked
    inner join earlier_hospice as earlier on ranked.current_mbi = earlier.current_mbi and (file_day is null) = is_undated
    where ranked.recency = 1 and {{ day('hospice_start') }} <= coalesce(last_day, 'infinity')
)

select
    source_file,
    row_number,
    {{ left_out({'a row that a later file updates': 'is_outdated'}) }},
    bene_mbi_id as person_id,
    coalesce(hospice_start, {{ given('bene_part_a_enrlmt_bgn_dt') }}, {{ given('bene_part_b_enrlmt_bgn_dt') }}) as enrollment_start_date,
    if(hospice_end is null or {{ day('hospice_end') }} > last_day, last_day::varchar, hospice_end) as enrollment_end_date,
    'medicare' as payer,
    hospice_start is not null as hospice_flag,
    {{ given('bene_dob') }} as birth_date,
    {{ given('bene_death_dt') }} as death_date,
    {{ given('bene_zip_cd') }} as zip_code,
    {{ given('bene_dual_stus_cd') }} as dual_status_code,
    {{ given('bene_mdcr_stus_cd') }} as medicare_status_code,
    {{ given('bene_orgnl_entlmt_rsn_cd') }} in ('1', '3') as disability_flag,
    {{ given('geo_usps_state_cd') }} as state,
    traits.gender,
    traits.race
from spans, lateral (select {{ demographics(given('bene_sex_cd'), given('bene_race_cd'), 'null') }}) as traits
