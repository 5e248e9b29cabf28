{# Finds the codes of value sets in claims. `sets` is a name, a list of names, or a query that selects names.
   Other projects call these macros, and dbt then finds an inner macro only by its full name, adherence.NAME. #}

{# One row for each final medical line and each of `sets` that it has a code of: value_set, row_key, person_key,
   start_day, end_day, and any other `columns` of int_medical_lines. The claims are read once, however many the sets.
   `on` is `any` for diagnoses in any position and service codes, or else `diagnosis`, `principal_diagnosis` or `service`.
   `people` is a CTE or table with person_key, to which the search is limited. #}
{% macro lines_matching(sets, on='any', columns=[], people=none) %}
    {% set positions, services = {
        'any': (adherence.diagnosis_columns(), adherence.service_codes()),
        'diagnosis': (adherence.diagnosis_columns(), []),
        'principal_diagnosis': (['diagnosis_code_1'], []),
        'service': ([], adherence.service_codes()),
    }[on] %}
    {% set kept = (['row_key', 'person_key', 'start_day', 'end_day'] + columns) | unique | list %}
    {% set read = kept + ['claim_start_date', 'diagnosis_code_type'] + positions + services | map(attribute='column') | list %}

    with wanted_spellings as (
        select * from {{ ref('int_diagnosis_sets') }}
        where {{ adherence.is_among('value_set', sets) }}
    ),

    wanted_codes as (
        select * from {{ ref('int_value_sets') }}
        where {{ adherence.is_among('value_set', sets) }}
    ),

    {# The few lines with any such code are set aside first, and only those are taken apart. #}
    marked_lines as (
        select {{ adherence.columns_of('lines', read | unique | list) }}
        from {{ ref('int_medical_lines') }} as lines
        {% if people %}semi join {{ people }} as people on lines.person_key = people.person_key{% endif %}
        where
            false
            {% for position in positions %}
                or lines.{{ position }} in (select wanted_spellings.written_code from wanted_spellings)
            {% endfor %}
            {% for service in services %}
                or {{ service.code }} in (
                    select wanted_codes.code from wanted_codes
                    where wanted_codes.code_system = '{{ service.system }}'
                )
            {% endfor %}
    )

    {% if positions %}
        select {{ 'distinct' if not services }} wanted_spellings.value_set, {{ adherence.columns_of('diagnoses', kept) }}
        from ({{ adherence.diagnoses_on('marked_lines', kept, positions) }}) as diagnoses
        inner join wanted_spellings on {{ adherence.same_keys('diagnoses', 'wanted_spellings', ['written_code', 'icd_reading']) }}
    {% endif %}
    {% for service in services %}
        {{ 'union distinct' if positions or not loop.first }}
        select wanted_codes.value_set, {{ adherence.columns_of('marked_lines', kept) }}
        from marked_lines
        inner join wanted_codes on {{ service.code }} = wanted_codes.code
        where wanted_codes.code_system = '{{ service.system }}'
    {% endfor %}
{% endmacro %}


{# A condition on a row of int_medical_lines: it has a service code of `sets`, in any system or in one of `systems`. #}
{% macro has_service_code(sets, systems=none) -%}
    (
        {% for service in adherence.service_codes() if systems is none or service.system in systems %}
            {{ 'or' if not loop.first }} {{ service.code }} in (
                select codes.code from {{ ref('int_value_sets') }} as codes
                where {{ adherence.is_among('codes.value_set', sets) }} and codes.code_system = '{{ service.system }}'
            )
        {% endfor %}
    )
{%- endmacro %}


{# One row for each product and each of `sets` that lists it: value_set and product_key, to join to int_fills.
   A listed code always counts. A listed ingredient counts in products that act on the whole body, so not in eye drops. #}
{% macro products_matching(sets) %}
    with wanted_codes as (
        select * from {{ ref('int_value_sets') }}
        where {{ adherence.is_among('value_set', sets) }}
    ),

    {# An ingredient may be listed under another of its names, such as glibenclamide for glyburide. #}
    wanted_ingredients as (
        select wanted_codes.value_set, coalesce(names.ingredient, wanted_codes.code) as ingredient
        from wanted_codes
        left join {{ ref('drug_names') }} as names on wanted_codes.code = names.phrase
        where wanted_codes.code_system = 'ingredient'
    )

    select wanted_ingredients.value_set, ingredients.product_key
    from {{ ref('int_product_ingredients') }} as ingredients
    inner join wanted_ingredients on ingredients.ingredient = wanted_ingredients.ingredient
    where ingredients.is_systemic
    {% for system, code in [
        ('ndc', 'standard_ndc'),
        ('ndc', "case when length(standard_ndc) != 10 then left(standard_ndc, 5) || '-' || substr(standard_ndc, 6, 4) end"),
        ('rxnorm', 'standard_rxnorm'),
    ] %}
        union distinct
        select wanted_codes.value_set, products.product_key
        from {{ ref('int_products') }} as products
        inner join wanted_codes on {{ code }} = wanted_codes.code
        where wanted_codes.code_system = '{{ system }}'
    {% endfor %}
{% endmacro %}


{# The service codes on a line. A procedure is read without any modifier after it. A set may give a bill type by its
   first two digits, or by all three. #}
{% macro service_codes() %}
    {{ return([
        {'system': 'hcpcs', 'column': 'hcpcs_code', 'code': 'left(hcpcs_code, 5)'},
        {'system': 'revenue_center', 'column': 'revenue_center_code', 'code': 'revenue_center_code'},
        {'system': 'place_of_service', 'column': 'place_of_service_code', 'code': 'place_of_service_code'},
        {'system': 'bill_type', 'column': 'bill_type_code', 'code': 'left(bill_type_code, 2)'},
        {'system': 'bill_type', 'column': 'bill_type_code', 'code': 'bill_type_code'},
    ]) }}
{% endmacro %}


{# A condition: `column` names one of `sets`. Only text of more than one word is taken for a query, so a name that
   comes from a user must be passed in a list. #}
{% macro is_among(column, sets) -%}
    {%- if sets is string and sets.split() | length > 1 -%}
        {{ column }} in ({{ sets }})
    {%- else -%}
        {{ column }} in ({% for name in ([sets] if sets is string else sets) %}{{ adherence.text_literal(name) }}, {% endfor %}'')
    {%- endif -%}
{%- endmacro %}
