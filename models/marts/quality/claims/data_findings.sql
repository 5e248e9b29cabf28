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
    'eligibility' as input,
    'no_eligibility' as finding,
    'There is no eligibility input: everyone counts as enrolled throughout, and the Part D marts are empty.' as message
from calendar
where as_of_day is not null and {{ (not has_input('eligibility')) | lower }}
