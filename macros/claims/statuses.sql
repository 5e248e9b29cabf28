{# The words that need no setting, by what they mean. Letters and digits do, since feeds disagree about them. #}
{% macro status_words() %}
    {{ return({
        'paid': ['paid', 'approved', 'accepted', 'original', 'final', 'active', 'partially paid', 'b1'],
        'denied': ['denied', 'denial', 'deny', 'rejected', 'rejection', 'reject', 'declined'],
        'reversed': ['reversed', 'void', 'voided', 'cancelled', 'canceled', 'deleted', 'replaced', 'superseded'],
        'reversal': ['reversal', 'cancellation', 'deletion', 'b2'],
        'replacement': ['replacement', 'rebill', 'correction', 'adjustment', 'b3'],
    }) }}
{% endmacro %}


{# What claim_status means. Blank is paid, and an unknown code is null. #}
{% macro status_meaning() -%}
    case
        when claim_status is null then 'paid'
        {% for meaning, words in status_words().items() %}
            when lower(claim_status) in ('{{ words | join("', '") }}') then '{{ meaning }}'
        {% endfor %}
    end
{%- endmacro %}


{# The post-hook of a staging model, whose unknown_status holds each code that has no meaning yet. #}
{% macro check_statuses(input) %}
    {% if execute and 'claim_status' in input_columns(input) %}
        {% set found = run_query(
            'select upper(unknown_status), min(source_file) from ' ~ this ~ ' where unknown_status is not null and row_problem is null'
            ~ ' group by upper(unknown_status) order by 1 limit 21'
        ) %}
        {% set codes = found | map(attribute=0) | list %}
        {# Many or long values are some other column's, and may be a person's. #}
        {% if codes | length > 20 or codes | map('length') | select('gt', 24) | list %}
            {% do refuse(input ~ ': claim_status holds values that are not status codes, first in ' ~ found[0][1] ~ '. Check which column it is.') %}
        {% elif codes %}
            {% do refuse(
                '{0}: claim_status holds codes whose meaning differs between feeds: {1}. Say in settings.yml whether each is {2}: '
                'values: {{{0}: {{claim_status: {{{3}: MEANING}}}}}}'.format(
                    input, codes | join(', '), status_words() | join(' or '), codes | map('tojson') | join(': MEANING, ')
                )
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}
