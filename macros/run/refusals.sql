{# Checks that stop a run. They are post-hooks and not tests, so that `dbt run` makes them too. #}

{# `adherence check` goes on, to report every problem at once, unless a limit of size is passed. #}
{% macro refuse(message, is_limit=false) %}
    {% if not is_limit and job().is_check %}
        {% do say('Refused: ' ~ message) %}
    {% else %}
        {% do exceptions.raise_compiler_error('Refused: ' ~ message) %}
    {% endif %}
{% endmacro %}


{# Refuses with the first value of the query's first row, if it has one. It must hold no person's values. #}
{% macro refuse_if(query, is_limit=false) %}
    {% if execute %}
        {% for row in run_query('select * from (' ~ query ~ ') as problems limit 1') %}
            {% do refuse(row[0], is_limit) %}
        {% endfor %}
    {% endif %}
{% endmacro %}


{% macro check_rejected_share() %}
    {% set name = this.identifier | replace('stg_', '', 1) %}
    {% if execute and name in staged_inputs() and has_input(name) %}
        {% set reasons = run_query(
            'select rejection_reason, count(*), min(source_file) from ' ~ this
            ~ ' group by rejection_reason order by count(*) desc, rejection_reason'
        ) %}
        {% set read = reasons | map(attribute=1) | sum %}
        {% set rejected = reasons | selectattr(0) | list %}
        {% set count = rejected | map(attribute=1) | sum %}
        {# A failed export must not replace a warehouse with an empty one. #}
        {% if not read and name in ['pharmacy_claim', 'eligibility', 'openings'] %}
            {% do refuse(name ~ ' has a header and no rows. Export it again, or remove it.') %}
        {% elif not read %}
            {% do say('Warning: ' ~ name ~ ' has no rows.') %}
        {% elif count and count / read > setting('max_rejected_share') %}
            {% set reason, rows, file = rejected[0] %}
            {% set row = run_query(
                'select min(row_number) from ' ~ this ~ ' where rejection_reason = ' ~ text_literal(reason)
                ~ ' and source_file = ' ~ text_literal(file)
            )[0][0] %}
            {% set others = [] %}
            {% for other in rejected[1:4] %}
                {% do others.append('; {} ({})'.format(other[0], other[1])) %}
            {% endfor %}
            {% do refuse(
                '{}: {} of {} rows ({:.1%}) are unusable, over max_rejected_share ({}): {} ({}, first in {}{}){}.'.format(
                    name, count, read, count / read, setting('max_rejected_share'), reason, rows, file,
                    ', row {}'.format(row) if row else '', others | join
                )
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}


{# A Python model returns a user's mistake as a table with the one column `refusal`. #}
{% macro raise_python_refusal() %}
    {% if execute and get_columns_in_query('select * from ' ~ this) == ['refusal'] %}
        {% do refuse_if('select refusal from ' ~ this, is_limit=true) %}
    {% endif %}
{% endmacro %}


{# Has a statement, such as `create or replace macro marts.name ...`, run in the published warehouse
   whenever this mart is published. For use in a post-hook. #}
{% macro on_publish(statement) %}
    {% if is_embedded() %}
        insert into build.statements values ('{{ this.identifier }}', {{ text_literal(statement) }})
    {% endif %}
{% endmacro %}


{# Refuses with the first `problem` among rows that have it, source_file and row_number. #}
{% macro refuse_first_problem(input, rows) %}
    {% set first_problem %}
        select concat('{{ input }} (', source_file, coalesce(', row ' || cast(row_number as string), ''), '): ', problem, '.')
        from {{ rows }}
        where problem is not null
        order by source_file, row_number, problem
        limit 1
    {% endset %}
    {% if execute and has_input(input) %}
        {% do refuse_if(first_problem) %}
    {% endif %}
{% endmacro %}
