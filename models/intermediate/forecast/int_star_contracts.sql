-- What kind of contract each payer is in each year: MA-PD, PDP, Medicare of either type, or other.
{% set kinds = {
    'MA-PD': '[hr][0-9]{4}( .*)?|ma|.*\\b(ma ?pd|medicare advantage|[cdi]? ?snp)\\b.*',
    'PDP': '[se][0-9]{4}( .*)?|.*\\bpdp\\b.*',
    'Medicare': '.*\\b(medicare|part d)\\b.*',
    'other': '.*\\b(medicaid|medi cal|chip|commercial|employer|exchange|marketplace|aca)\\b.*',
} %}
{% set networks = '.*\\b(hmo|[lr]?ppo|(hmo)?pos|epo|pffs|msa|1876|cost|egwp)\\b.*|unknown|' %}

with enrollments as (
    select
        eligibility.payer,
        years.calendar_year,
        eligibility.plan_type,
        count(*) as spans,
        count(persons.birth_date) as with_age,
        count(case when years.calendar_year - year(persons.birth_date) >= 65 then 1 end) as aged
    from {{ ref('int_eligibility') }} as eligibility
    inner join {{ ref('int_calendar') }} as calendar on eligibility.start_day <= calendar.as_of_day
    inner join {{ ref('int_years') }} as years
        on eligibility.start_day <= years.year_end_day and eligibility.end_day >= years.year_start_day
    inner join {{ ref('int_persons') }} as persons on eligibility.person_key = persons.person_key
    where eligibility.drug_coverage
    group by eligibility.payer, years.calendar_year, eligibility.plan_type
),

-- HMO, Local PPO and the like describe a network, and do not say which line of business it serves.
classed as (
    select
        *,
        {% for column in ['plan_type', 'payer'] %}
            {% set words = 'trim(' ~ replace_all('lower(' ~ column ~ ')', '[^a-z0-9]+', ' ') ~ ')' %}
            case
                when {{ matches(words, '.*\\bnon ?medicare\\b.*') }} then 'other'
                {% for kind, pattern in kinds.items() %}
                    when {{ matches(words, pattern) }} then '{{ kind }}'
                {% endfor %}
                {% if column == 'plan_type' %}
                    when not {{ matches(words, networks) }} then 'other'
                {% endif %}
            end as {{ column }}_kind{{ ',' if not loop.last }}
        {% endfor %}
    from enrollments
),

-- A few miscoded members do not make a payer mixed.
payers as (
    select
        payer,
        calendar_year,
        case
            {% for kind in kinds %}
                when
                    10 * sum(case when plan_type_kind = '{{ kind }}' then spans end)
                    >= 9 * sum(case when plan_type_kind is not null then spans end)
                    then '{{ kind }}'
            {% endfor %}
            when count(plan_type_kind) > 0 then 'mixed'
        end as given_kind,
        max(payer_kind) as named_kind,
        4 * sum(aged) < sum(with_age) as is_young
    from classed
    group by payer, calendar_year
)

select
    payer,
    calendar_year,
    coalesce(given_kind, named_kind) as stated_kind,
    coalesce(given_kind, named_kind, case when is_young then 'other' else 'Medicare' end) as kind,
    case
        when given_kind = 'mixed' then 'Its members have several plan types, so it gets no stars. Give each contract its own payer.'
        when coalesce(given_kind, named_kind) = 'Medicare' then 'No plan_type says whether it is MA-PD or PDP, so both are shown.'
        when given_kind is not null or named_kind = 'other' then null
        when named_kind is not null then 'No plan_type is given, so it is taken as ' || named_kind || ' from its name.'
        when is_young then 'No plan_type is given and under a quarter of its members are 65, so it gets no stars.'
        else 'No plan_type is given. These stars apply only if it is a Medicare contract of this type.'
    end as assumption
from payers
