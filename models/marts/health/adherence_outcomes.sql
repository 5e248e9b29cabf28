-- Adherence in one period beside use and cost in the next. A PDC from a few weeks is nearly always high, so it is left out.
with classes as (
    select person_id, period_start, cast(count(*) as int) as drug_classes
    from {{ ref('pdc') }}
    group by person_id, period_start
)

select
    pdc.person_id,
    pdc.drug_class,
    pdc.period_start,
    later.period_start as outcome_period_start,
    pdc.pdc,
    pdc.is_adherent,
    earlier.age,
    earlier.gender,
    coalesce(dual_codes.is_dual, false) as is_dual,
    earlier.charlson,
    earlier.elixhauser_conditions,
    classes.drug_classes,
    earlier.admissions > 0 as was_admitted_before,
    later.member_months,
    later.medical_cost,
    later.drug_cost,
    later.total_cost,
    later.ed_visits,
    later.admissions
from {{ ref('pdc') }} as pdc
inner join classes on {{ same_keys('pdc', 'classes', ['person_id', 'period_start']) }}
inner join {{ ref('member_use') }} as earlier on {{ same_keys('pdc', 'earlier', ['person_id', 'period_start']) }}
inner join {{ ref('member_use') }} as later
    on pdc.person_id = later.person_id and {{ to_day('pdc.period_end') }} + 1 = {{ to_day('later.period_start') }}
{{ join_dual_codes('earlier') }}
where pdc.days_observed >= 91
