{# What the Medicare layouts share. Import this file `with context`. #}
{% from '_columns.sql' import any_of, left_out with context %}

{% macro demographics(sex, race, state) -%}
    case {{ sex }} when '1' then 'male' when '2' then 'female' end as gender,
    ['white', 'black', 'other', 'asian', 'hispanic', 'north american native'][try_cast({{ race }} as utinyint)] as race,
    -- Social Security's state codes, from 01.
    string_split(
        'AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH '
        || 'OK OR PA PR RI SC SD TN TX UT VT VI VA WA WV WI WY', ' '
    )[try_cast({{ state }} as utinyint)] as state
{%- endmacro %}


{# Our name for one of CMS's claim type codes. #}
{% macro claim_type(code) -%}
    case
        when {{ code }} in ('71', '72', '81', '82') then 'professional'
        when {{ code }} in ('60', '61') then 'inpatient'
        when {{ code }} in ('20', '30') then 'snf'
        when {{ code }} = '50' then 'hospice'
        else 'outpatient'
    end
{%- endmacro %}


{% macro plan_type(contract) -%}
    case when {{ contract }}[1] in ('H', 'R') then 'MA-PD' when {{ contract }}[1] in ('S', 'E') then 'PDP' end
{%- endmacro %}


{# `source` with a claim_status. A version that is not final is void, as is every record with the id of a deletion.
   Where the final version has the same id, the earlier one is left out, since the file's order says nothing of theirs. #}
{% macro final_action(id) -%}
    select
        * exclude (row_problem),
        {{ left_out({'a version before the final one': 'is_superseded and has_final and not is_deleted'}) }},
        case
            when is_superseded or is_deleted then 'reversed'
            when {{ any_of('carr_clm_pmt_dnl_cd') }} in ('0', 'D') then 'denied'
        end as claim_status
    from (
        select
            *,
            coalesce({{ any_of('final_action') }} = 'N', false) as is_superseded,
            {{ id }} is not null and bool_or(not is_superseded) over same_id as has_final,
            coalesce({{ any_of('dml_ind') }} = 'DELETE' or {{ any_of('adjstmt_dltn_cd') }} = 'D', false) as is_deletion,
            is_deletion or {{ id }} is not null and bool_or(is_deletion) over same_id as is_deleted
        from source
        window same_id as (partition by {{ id }})
    )
{%- endmacro %}


{# One row for each unbroken run of months with the same cover. `monthly` has the pattern of each monthly column's name,
   in which {month} is an item of `months` and {number} counts from 1. #}
{% macro monthly_spans(year, months, monthly) -%}
    with months as (
        select
            source_file,
            row_number,
            case when try_cast({{ year }} as int) between 1900 and 2199 then cast({{ year }} as int) end as enrollment_year,
            coalesce(row_problem, if(enrollment_year is null, '{{ year }} is unreadable', null)) as problem,
            bene_id as person_id,
            {{ any_of('bene_birth_dt') }} as birth_date,
            {{ any_of('bene_death_dt', 'death_dt') }} as death_date,
            {{ any_of('bene_esrd_ind', 'esrd_ind') }} = 'Y' as esrd_flag,
            -- Entitled at first by disability, alone or with ESRD.
            {{ any_of('bene_entlmt_rsn_orig', 'entlmt_rsn_orig') }} in ('1', '3') as disability_flag,
            {{ any_of('bene_zip_cd', 'zip_cd') }}[:5] as zip_code,
            {{ demographics(any_of('bene_sex_ident_cd', 'sex_ident_cd'), any_of('bene_race_cd'), any_of('state_code')) }},
            unnest(range(1, 13)) as month_number,
            {% for name, pattern in monthly.items() %}
                unnest([
                    {% for month in months %}{{ any_of(pattern.format(month=month, number=loop.index)) }}, {% endfor %}
                ]) as {{ name }},
            {% endfor %}
        from source
    ),

    covered as (
        select
            * exclude (contract, package, entitlement, cost_share_group),
            -- A contract has five characters. One character, such as N or 0, says why there is none.
            coalesce(length(contract) > 1, false) as drug_coverage,
            coalesce(entitlement != '0', drug_coverage) as medical_coverage,
            if(drug_coverage, contract, 'medicare') as payer,
            if(drug_coverage, package, null) as plan,
            if(drug_coverage, {{ plan_type('contract') }}, null) as plan_type,
            try_cast(cost_share_group as int) between 1 and 8 as lis_flag
        from months
        where problem is null or month_number = 1
    ),

    numbered as (
        select
            *,
            month_number - row_number() over (
                partition by
                    source_file, row_number, payer, plan, medical_coverage, lis_flag, dual_status_code, medicare_status_code
                order by month_number
            ) as run
        from covered
    )

    select
        * exclude (month_number, enrollment_year, problem),
        {{ left_out({'months with no cover': 'not (drug_coverage or medical_coverage)'}, 'problem') }},
        make_date(any_value(enrollment_year), min(month_number), 1) as enrollment_start_date,
        last_day(make_date(any_value(enrollment_year), max(month_number), 1)) as enrollment_end_date
    from numbered
    group by all
{%- endmacro %}
