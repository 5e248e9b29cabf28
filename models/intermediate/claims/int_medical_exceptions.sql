-- The usable medical rows that do not count, and why. A line is known by its claim id and line number or,
-- without both, by everything on the row.
{% set line = ['person_id', 'claim_id', 'claim_line_number', 'claim_start_date', 'bill_type_code', line_cost() ~ ' < 0'] %}
{% set whole_row = (input_columns('medical_claim') | list) or ['person_id'] %}

{# Not a CTE, which would be stored whole to be read twice. In two parts, so that whole rows are read only where needed. #}
{% set lines %}(
    {% for key, condition in [
        (line, 'claim_id is not null and claim_line_number is not null'), (whole_row, '(claim_id is null or claim_line_number is null)'),
    ] %}
        select claims.row_key, claim_start_date, {{ row_hash(key) }} as line_key
        from {{ ref('stg_medical_claim') }} as claims
        anti join {{ ref('int_medical_reversals') }} as reversals on claims.row_key = reversals.row_key
        where rejection_reason is null and {{ condition }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
) as lines{% endset %}

-- Nearly every line is a group of its own, so sorting is quicker than grouping.
with numbered as (
    select row_key, row_number() over (partition by line_key order by row_key desc) as repetition
    from {{ lines }}
),

exceptions as (
    select row_key, 'duplicate' as outcome from numbered
    where repetition > 1
    union all
    select lines.row_key, 'out_of_range' as outcome
    from {{ lines }}
    semi join {{ ref('int_stray_days') }} as strays on {{ to_day('lines.claim_start_date') }} = strays.claim_day
)

select row_key, min(outcome) as outcome
from exceptions
group by row_key

union all

select row_key, 'reversed' as outcome from {{ ref('int_medical_reversals') }}
