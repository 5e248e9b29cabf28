-- Hospital stays. Bills that overlap, or start by the day after another ends, are one stay: interim bills at one
-- hospital, and transfers between two.
with bills as (
    select * from {{ ref('int_stay_claims') }}
    where stay_type = 'inpatient'
),

stays as (
    {{ merge_intervals('bills', ['person_key'], aggregates=[
        'cast(count(*) as int) as claims',
        'cast(count(distinct facility_npi) as int) as facilities',
        text_at_max('facility_npi', '-(200000 * cast(start_day as bigint) + end_day)') ~ ' as admitting_facility_npi',
        text_at_max('facility_npi', '200000 * cast(end_day as bigint) + start_day') ~ ' as facility_npi',
        text_at_max('principal_diagnosis', '-start_day') ~ ' as principal_diagnosis',
        final_disposition('end_day') ~ ' as discharge_disposition_code',
        'max(case when discharge_disposition_code is not null then end_day end) as disposition_day',
        total_money('cost') ~ ' as cost',
        total_money('paid_amount') ~ ' as paid_amount',
    ]) }}
),

followed as (
    select
        {{ columns_of('stays', [
            'person_key', 'start_day', 'end_day', 'claims', 'facilities', 'admitting_facility_npi', 'facility_npi',
            'principal_diagnosis', 'cost', 'paid_amount',
        ]) }},
        -- An earlier bill's status is not how the stay ended.
        case when disposition_day = end_day then discharge_disposition_code end as discharge_disposition_code,
        lead(start_day) over (partition by person_key order by start_day) - end_day as days_to_next_stay
    from stays
)

select
    followed.*,
    case
        when {{ is_death_status('followed.discharge_disposition_code') }} or persons.death_day <= followed.end_day then 'died'
        when followed.discharge_disposition_code = '30' then 'still_a_patient'
        when followed.end_day + 30 > reach.claims_end_day then 'too_recent'
        when spans.person_key is null or persons.death_day < followed.end_day + 30 then 'not_enrolled_30_days'
    end as exclusion_reason,
    coalesce(followed.days_to_next_stay <= 30, false) as was_readmitted
from followed
inner join {{ ref('int_persons') }} as persons on followed.person_key = persons.person_key
cross join (
    select coalesce(max(periods.claims_end_day), -{{ open_end_day() }}) as claims_end_day
    from {{ ref('int_medical_periods') }} as periods
) as reach
left join {{ ref('int_medical_spans') }} as spans
    on followed.person_key = spans.person_key and followed.end_day >= spans.start_day and followed.end_day + 30 <= spans.end_day
