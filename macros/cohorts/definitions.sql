{# The setting `cohorts` as small tables, so that one pass over the claims serves every cohort. #}

{# Each cohort's settings with its key and name, and with the defaults that follow from other settings. #}
{% macro cohort_definitions() %}
    {% set definitions = [] %}
    {% set cohorts = setting('cohorts') if execute else {} %}
    {% if cohorts and not job().settings %}
        {% do refuse('Setting cohorts is for `adherence run` and for dbt in this project, and not for a project that installs it.') %}
    {% endif %}
    {% for name, given in cohorts | dictsort(true) %}
        {% set usual_washout = setting('washout_days') if given.index.first_fill else 0 %}
        {% set washout = usual_washout if given.washout_days is none else given.washout_days %}
        {% set enrolled = washout if given.enrolled_before_days is none else given.enrolled_before_days %}
        {% do definitions.append(dict(given, key=loop.index, name=name, washout_days=washout, enrolled_before_days=enrolled)) %}
    {% endfor %}
    {{ return(definitions) }}
{% endmacro %}


{# Where each rule comes among a cohort's steps. A person is counted out at the first that they fail. #}
{% macro cohort_steps() %}
    {{ return({
        'event': 1, 'index': 2, 'history': 3, 'reach': 4, 'enrolled': 5, 'alive': 6, 'age': 7, 'criteria': 100,
        'landmark': 1000000, 'outcome': 1000001, 'covariates': 2000000, 'classes': 3000000,
    }) }}
{% endmacro %}


{# All that a cohort looks for in claims, each with its role, step, kind, names and range of days. #}
{% macro cohort_searches(cohort) %}
    {% set steps, searches = cohort_steps(), [] %}
    {% set given = [('index', steps.event, cohort.index, none)] %}
    {% for role in ['include', 'exclude'] %}
        {% for criterion in cohort[role] %}
            {% do given.append((role, steps.criteria + given | length, criterion, none)) %}
        {% endfor %}
    {% endfor %}
    {% for label, criterion in cohort.covariates.items() %}
        {% do given.append(('covariate', steps.covariates + loop.index, criterion, label)) %}
    {% endfor %}
    {% if cohort.outcome %}
        {% do given.append(('outcome', steps.outcome, dict(cohort.outcome, from_day=1, to_day=cohort.followup_days - 1), none)) %}
    {% endif %}
    {% do given.append(('classes', steps.classes, cohort, none)) %}
    {% for role, step, options, label in given %}
        {% for kind in ['first_fill', 'drug', 'on_drug', 'value_set', 'discharge', 'drug_classes'] if options.get(kind) %}
            {% do searches.append({
                'role': role, 'step': step, 'label': label, 'kind': kind, 'names': options[kind],
                'from_day': -cohort.baseline_days if options.get('from_day') is none else options.from_day,
                'to_day': options.get('to_day', -1), 'at_least': options.get('at_least', 1),
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return(searches) }}
{% endmacro %}


{# Whether any cohort has a search of these kinds and roles. A search that none has would still read the claims.
   It is true while dbt parses, so that every `ref` is seen. #}
{% macro any_cohort_searches(kinds, roles) %}
    {% for cohort in cohort_definitions() %}
        {% for search in cohort_searches(cohort) if search.kind in kinds and search.role in roles %}
            {{ return(true) }}
        {% endfor %}
    {% endfor %}
    {{ return(not execute) }}
{% endmacro %}


{# A query for `rows`, which are lists of text, whole numbers and nulls. `types` gives the columns in that order. #}
{% macro literal_rows(types, rows) %}
    select {% for name, data_type in types.items() %}cast({{ name }} as {{ data_type }}) as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
    from (values
        {% for row in rows or [[none] * types | length] %}
            ({% for value in row %}{{ 'null' if value is none else text_literal(value) }}{{ ', ' if not loop.last }}{% endfor %})
            {{- ',' if not loop.last }}
        {% endfor %}
    ) as given ({{ types | join(', ') }})
    where {{ 'true' if rows else 'false' }}
{% endmacro %}


{# Those who pass every step. #}
{% macro cohort_people() -%}
    (select * from {{ ref('int_cohort_people') }} where failed_step is null)
{%- endmacro %}


{# The classes measured in each cohort: those listed, or else those of the drugs that start it. #}
{% macro cohort_classes() -%}
    (
        select distinct searches.cohort_key, known.drug_class
        from {{ ref('int_cohort_searches') }} as searches
        inner join ({{ known_ingredients() }}) as known on searches.name in (known.ingredient, known.drug_class)
        where searches.gives_classes and known.drug_class is not null
    )
{%- endmacro %}


{# An aggregate: the days of `runs`, which do not overlap and may be a left join's nulls, in a range. #}
{% macro days_within(runs, first_day, last_day) -%}
    cast(sum(case
        when {{ runs }}.start_day is null then 0
        else {{ overlap_days(runs ~ '.start_day', runs ~ '.end_day', first_day, last_day) }}
    end) as int)
{%- endmacro %}
