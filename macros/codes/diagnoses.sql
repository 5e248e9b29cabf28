{# Where a claim line keeps its diagnoses, and which version of ICD each is in. #}

{# The diagnosis columns that the user supplies. A model of another project cannot ask, and reads all 25. #}
{% macro diagnosis_columns() %}
    {% set supplied = [] %}
    {% for position in range(1, 26) if model.package_name != 'adherence' or 'diagnosis_code_' ~ position in input_columns('medical_claim') %}
        {% do supplied.append('diagnosis_code_' ~ position) %}
    {% endfor %}
    {{ return(supplied or ['diagnosis_code_1']) }}
{% endmacro %}


{# One row for each diagnosis on `lines`, which is int_medical_lines or a CTE with some of its rows. #}
{% macro diagnoses_on(lines, columns=['row_key', 'person_key', 'start_day', 'end_day'], positions=none) %}
    {% for position in positions or adherence.diagnosis_columns() %}
        select
            {{ columns | join(', ') }},
            {{ position }} as written_code,
            {{ adherence.icd_reading() }} as icd_reading,
            {{ adherence.icd_version(position, adherence.icd_reading()) }} as icd_version
        from {{ lines }}
        where {{ position }} is not null
        {{ 'union all' if not loop.last }}
    {% endfor %}
{% endmacro %}


{# How to read the diagnoses on a line: 1 if it is stated to be ICD-9, 2 if it states nothing and is from before
   ICD-10 began, and otherwise 3. #}
{% macro icd_reading() -%}
    case
        when diagnosis_code_type like '%9%' then 1
        when claim_start_date < date '2015-10-01' and coalesce(diagnosis_code_type, '') not like '%0%' then 2
        else 3
    end
{%- endmacro %}


{# 9 or 10. Only codes that start with E or V exist in both, and for those the line's reading decides. #}
{% macro icd_version(code, reading) -%}
    case
        when {{ code }} < 'A' then 9
        when upper(left({{ code }}, 1)) not in ('E', 'V') then 10
        when {{ reading }} = 1 then 9
        when {{ reading }} = 2 and {{ adherence.matches('upper(' ~ code ~ ')', 'V.*|E[089][0-9][0-9].*') }} then 9
        else 10
    end
{%- endmacro %}
