{% set unit = ['person_id', 'payer', 'measure'] %}

-- The list of 31 December is empty, so only its rates show that the day was published.
with published as (
    select distinct as_of_date from {{ ref('outreach_history') }}
    union
    select as_of_date from {{ ref('rate_history') }}
    where month(as_of_date) = 12 and day(as_of_date) = 31
),

dates as (
    select today.as_of_date, max(published.as_of_date) as previous_as_of_date
    from {{ ref('data_range') }} as today
    inner join published on today.as_of_date > published.as_of_date
    group by today.as_of_date
),

listed as (
    {{ kept_lists('lists.as_of_date = (select previous_as_of_date from dates)') }}
),

-- A new file may spell a payer another way.
spellings as (
    select earlier.payer as listed_payer, coalesce(payers.payer, earlier.payer) as payer
    from (select distinct payer from listed) as earlier
    left join (select distinct payer from {{ ref('outreach') }}) as payers
        on {{ payer_code('earlier.payer') }} = {{ payer_code('payers.payer') }}
),

-- Two ids that have since been linked may both have been on the list.
previous as (
    select
        listed.person_id,
        spellings.payer,
        listed.measure,
        first(listed.status order by listed.last_fill_date desc, listed.status asc) as status,
        max(listed.last_fill_date) as last_fill_date
    from listed
    inner join spellings on listed.payer = spellings.listed_payer
    group by listed.person_id, spellings.payer, listed.measure
)

select
    {% for column in unit %}
        coalesce(outreach.{{ column }}, previous.{{ column }}) as {{ column }},
    {% endfor %}
    dates.previous_as_of_date,
    dates.as_of_date,
    previous.status as previous_status,
    outreach.status,
    case
        when outreach.status is null then 'left'
        when outreach.status = 'overdue' then 'newly_overdue'
        when previous.status is null then 'joined'
        when outreach.last_fill_date > previous.last_fill_date then 'filled'
        else 'other'
    end as change
from {{ ref('outreach') }} as outreach
full join previous on {{ same_keys('outreach', 'previous', unit) }}
cross join dates
where outreach.status is distinct from previous.status
