with calendar as (
    select * from {{ ref('int_calendar') }}
)

select
    input,
    'claims_without_eligibility' as finding,
    concat(
        sum(claim_rows), ' ', input, ' rows of ', count(*), ' people have no eligibility, and are in no measure ',
        '(see marts.claims_without_eligibility).'
    ) as message
from {{ ref('claims_without_eligibility') }}
group by input

union all
select
    input,
    'collapsed_months' as finding,
    concat(
        input, ' volume collapses in ', left(cast(min(month_start) as string), 7),
        case when count(*) > 1 then ', ' || left(cast(max(month_start) as string), 7) else '' end,
        case when count(*) > 2 then concat(' and ', count(*) - 2, ' between') else '' end,
        '. A file may be missing or, at the end, claims may lag: set as_of_date earlier (see marts.monthly_volume).'
    ) as message
from {{ ref('monthly_volume') }}
where is_collapsed
group by input

{% for name, day in [('pharmacy_claim', 'dispensing_date'), ('medical_claim', 'claim_start_date')] %}
    union all
    select
        '{{ name }}' as input,
        'mistyped_years' as finding,
        concat(
            sum(claim_rows), ' {{ name }} rows are dated years before the rest, and are out of range. One is in ',
            min(source_file), coalesce(', row ' || cast(min_by(first_row, source_file) as string), ''), '.'
        ) as message
    from (
        select claims.source_file, count(*) as claim_rows, min(claims.row_number) as first_row
        from {{ ref('stg_' ~ name) }} as claims
        semi join {{ ref('int_stray_days') }} as strays on {{ to_day('claims.' ~ day) }} = strays.claim_day and strays.is_early
        where claims.rejection_reason is null
        group by claims.source_file
    ) as files
    having count(*) > 0
{% endfor %}

union all
select
    'pharmacy_claim' as input,
    'unmatched_reversals' as finding,
    concat(count(*), ' reversals match no fill, and cancel nothing.') as message
from {{ ref('int_pharmacy_exceptions') }}
where is_unmatched_reversal
having count(*) > 0

union all
select
    'medical_claim' as input,
    'year_slips' as finding,
    concat(
        count(*), ' medical_claim rows have an end, admission or discharge date that is a year or more from the rest of the bill. ',
        'Those dates are set aside. One is in ', min_by(source_file, row_key),
        coalesce(', row ' || cast(min_by(row_number, row_key) as string), ''), '.'
    ) as message
from {{ ref('stg_medical_claim') }}
where has_year_slip and rejection_reason is null
having count(*) > 0

union all
select
    'pharmacy_claim' as input,
    'as_of_after_claims' as finding,
    concat(
        'as_of_date is ', as_of_day - data_end_day, ' days after the claims end on ', {{ to_date('data_end_day') }},
        '. Those days count as having no fills.'
    ) as message
from calendar
where as_of_day > data_end_day + 31

union all
select
    'pharmacy_claim' as input,
    'late_first_year' as finding,
    concat(
        'The fills begin on ', max(fills_begin_on), ', so the quality measures of ', max(calendar_year),
        ' cover only part of that year. They get no stars, and cannot be compared with those of a whole year.'
    ) as message
from ({{ late_years() }}) as late
where {{ has_input('eligibility') | lower }}
having count(*) > 0

union all
select
    'eligibility' as input,
    'no_eligibility' as finding,
    'There is no eligibility input: everyone counts as enrolled throughout, and the Part D marts are empty.' as message
from calendar
where as_of_day is not null and {{ (not has_input('eligibility')) | lower }}

union all
select
    'pharmacy_claim' as input,
    'incomplete_days' as finding,
    concat(
        'The claims after ', {{ to_date('complete_day') }}, ' are under 70% of the usual, as when they lag. ',
        case
            when as_of_day > complete_day then 'as_of_date is later, so missing claims count as missed refills.'
            else concat('Those ', data_end_day - complete_day, ' days are left out. If they are complete, set as_of_date.')
        end
    ) as message
from calendar
where complete_day < data_end_day and as_of_day >= complete_day

{% for event, fault in [('birth', 'after'), ('death', 'before')] %}
    union all
    select
        'eligibility' as input,
        'impossible_{{ event }}_dates' as finding,
        concat(
            count(distinct staged.person_id), ' people have a {{ event }}_date {{ fault }} their fills, ',
            'which is taken as unknown. One is in ', {{ first_place() }}, '.'
        ) as message
    from {{ ref('stg_eligibility') }} as staged
    semi join {{ ref('int_persons') }} as persons
        on staged.person_id = persons.person_id and staged.{{ event }}_date = persons.impossible_{{ event }}_date
    having count(*) > 0
{% endfor %}

union all
select
    'eligibility' as input,
    'undated_deaths' as finding,
    concat(
        count(distinct staged.person_id), ' people have died on an unknown date. They are on no call list, but the measures ',
        'count them as alive while they are enrolled, which lowers their adherence. Give the dates. One is in ', {{ first_place() }}, '.'
    ) as message
from {{ ref('stg_eligibility') }} as staged
semi join {{ ref('int_persons') }} as persons on staged.person_id = persons.person_id and persons.death_flag and persons.death_day is null
where staged.death_flag
having count(*) > 0

union all
select
    'eligibility' as input,
    'missing_from_snapshot' as finding,
    concat(
        count(*), ' spans are missing from a later full snapshot, and end the day before the date in its name. One is in ',
        {{ first_place() }}, '.'
    ) as message
from {{ ref('stg_eligibility') }} as staged
semi join {{ ref('int_eligibility_revisions') }} as revisions on staged.row_key = revisions.row_key and revisions.missing_from is not null
having count(*) > 0

union all
select
    'eligibility' as input,
    'eligibility_lags' as finding,
    concat(
        'Eligibility ends before as_of_date. ',
        {{ sorted_list(
            "concat('For ', ends.payer, ' it ends on ', " ~ to_date('ends.through_day')
            ~ ", case when ends.is_open then ' and its members count as staying' else ' and no later day is measured' end)"
        ) }},
        '. Send the later months, or set eligibility_through.'
    ) as message
from {{ ref('int_extract_ends') }} as ends
inner join calendar on ends.through_day < calendar.as_of_day
where {{ (not setting('eligibility_through')) | lower }}
having count(*) > 0

union all
select
    'pharmacy_claim' as input,
    'unenrolled_payers' as finding,
    concat(
        stray_fills, ' fills name a payer that is not in eligibility, most often ', payer, ', and count in no Part D rate.'
    ) as message
from ({{ unenrolled_payer_fills() }}) as strays

-- A member has about ten fills a year in a class, so losing one row in 500 touches one member in 50.
{% for name in ['eligibility', 'pharmacy_claim', 'medical_claim'] %}
    union all
    select
        '{{ name }}' as input,
        'rejected_share' as finding,
        concat(
            count(rejection_reason), ' of ', count(*), ' {{ name }} rows are rejected, ',
            'which is enough to move a rate (see marts.rejected_rows).'
        ) as message
    from {{ ref('stg_' ~ name) }}
    having 500 * count(rejection_reason) > count(*)
{% endfor %}
