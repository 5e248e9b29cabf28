-- Only rows that stand are counted. Overlapping extracts would otherwise make the last days look thin.
with counted as (
    select 'pharmacy_claim' as input, fill_day as claim_day, count(*) as claim_rows
    from {{ ref('int_pharmacy_lines') }}
    group by fill_day
    union all
    select 'medical_claim' as input, {{ to_day('claim_start_date') }} as claim_day, count(*) as claim_rows
    from {{ usable_medical_lines() }} as lines
    group by claim_start_date
    {% for name in ['pharmacy', 'medical'] %}
        union all
        select '{{ name }}_claim' as input, claim_day, -count(*) as claim_rows
        from {{ ref('int_' ~ name ~ '_ledger') }}
        where outcome is not null
        group by claim_day
    {% endfor %}
)

select input, claim_day, cast(sum(claim_rows) as bigint) as claim_rows
from counted
group by input, claim_day
having sum(claim_rows) > 0
