{# What a row of eligibility says of its member, besides the dates. The order breaks ties between rows. #}
{% macro member_traits() %}
    {{ return(['gender', 'race', 'payer', 'plan', 'state', 'zip_code', 'dual_status_code', 'plan_type', 'lis_flag', 'disability_flag']) }}
{% endmacro %}


{% macro span_flags() %}
    {{ return(['drug_coverage', 'medical_coverage', 'hospice_flag', 'esrd_flag']) }}
{% endmacro %}


{# Sort keys for rows of int_eligibility, named `eligibility`: the latest first, and ties broken by the traits. #}
{% macro latest_enrollment_first() -%}
    eligibility.start_day desc,
    eligibility.end_day desc
    {%- for trait in member_traits() %}, eligibility.{{ trait }} asc nulls last{% endfor %}
{%- endmacro %}


{# The usable rows of eligibility in days, with one spelling of each payer. #}
{% macro usable_eligibility() %}
    select
        {{ columns_of('staged', ['row_key', 'source_file', 'row_number', 'file_series', 'person_id', 'written_person_id']) }},
        {{ columns_of('staged', ['birth_date', 'death_date'] + span_flags() + member_traits() | reject('eq', 'payer') | list) }},
        payers.payer,
        {{ to_day('staged.enrollment_start_date') }} as start_day,
        least({{ to_day('staged.enrollment_end_date') }}, {{ open_end_day() }}) as given_end_day
    from {{ ref('stg_eligibility') }} as staged
    inner join {{ ref('int_payers') }} as payers on staged.payer = payers.written_payer
    where staged.rejection_reason is null
{% endmacro %}


{# The same rows as the later files leave them, with end_day. #}
{% macro standing_eligibility() %}
    select usable.*, coalesce(revisions.end_day, usable.given_end_day) as end_day
    from ({{ usable_eligibility() }}) as usable
    left join {{ ref('int_eligibility_revisions') }} as revisions on usable.row_key = revisions.row_key
    where not coalesce(revisions.is_replaced, false)
{% endmacro %}


{# Whether a row with start_day and end_day is one month's, or what a month had left when the member joined. #}
{% macro is_month_row(row) -%}
    ({{ row }}.end_day - {{ row }}.start_day < 31 and day({{ to_date(row ~ '.end_day + 1') }}) = 1)
{%- endmacro %}


{# Joins each of `rows` to what its dual_status_code means, as `dual_codes`. #}
{% macro join_dual_codes(rows) -%}
    left join {{ ref('dual_status_codes') }} as dual_codes on upper({{ rows }}.dual_status_code) = dual_codes.code
{%- endmacro %}


{# A payer's name without regard to letter case, spaces or a number's leading zeros. #}
{% macro payer_code(name) -%}
    {%- set plain = 'trim(' ~ replace_all('lower(' ~ name ~ ')', '[\\s\\xA0]+', ' ') ~ ')' -%}
    case when {{ matches(plain, '[0-9]+') }} then trim(leading '0' from {{ plain }}) else {{ plain }} end
{%- endmacro %}


{# A fill counts for the payer on its claim, or for each if the claim or the enrollment names none. #}
{% macro counts_for_payer(claim_payer, enrolled_payer) -%}
    (coalesce({{ claim_payer }}, 'unknown') in ({{ enrolled_payer }}, 'unknown') or {{ enrolled_payer }} = 'unknown')
{%- endmacro %}


{# An aggregate for messages: the file and row of the first of the rows. A table has no row numbers. #}
{% macro first_place() -%}
    concat(min_by(source_file, row_key), coalesce(', row ' || cast(min_by(row_number, row_key) as string), ''))
{%- endmacro %}
