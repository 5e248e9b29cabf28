{# Whether a member is set aside from calls. It depends on the id alone, and a larger share keeps all of a smaller one.
   Running trials rest on this very hash, so it must never change. #}
{% macro is_held_out(person_id) -%}
    {%- set limit = '{:08x}'.format((setting('holdout_share') * 2 ** 32) | int) if execute else '0' -%}
    (substr(md5(concat('holdout:', {{ person_id }})), 1, 8) < '{{ limit }}')
{%- endmacro %}


{# One row for each member who was contacted, about any measure: person_id, last_contact_day. #}
{% macro last_contacts() %}
    select person_id, max(contact_day) as last_contact_day
    from {{ ref('int_contacts') }}
    group by person_id
{% endmacro %}


{# A join that drops anyone whom a hospital bill shows to have died, which eligibility may not do for months.
   A fill long after it shows that the bill was miscoded. #}
{% macro unless_died_in_hospital(person_key, last_fill_day) %}
    anti join ({{ hospital_deaths() }}) as deaths
        on {{ person_key }} = deaths.person_key and coalesce({{ last_fill_day }} <= deaths.death_day + 30, true)
{% endmacro %}


{# Whether a row of outreach is due a call. #}
{% macro is_due(status) %}{{ status }} in ('overdue', 'due_soon'){% endmacro %}


{# A measure's name without regard to case, spaces or hyphens. #}
{% macro plain_measure(written) %}translate(lower({{ written }}), ' -', '__'){% endmacro %}


{# Ids that have lost their leading zeros would match no one, and everyone would be called again. #}
{% macro check_contacts() %}
    {% if has_input('interventions') %}
        {% set query %}
            select concat(
                'interventions: ', strangers, ' of its ', people, ' members are in no other input. ',
                'Write person_id as the claims do, with any leading zeros.'
            )
            from (
                select count(distinct person_id) as people, count(distinct person_id) - count(distinct person_key) as strangers
                from {{ this }}
            ) as counted
            where strangers >= 5 and strangers > people / 2
        {% endset %}
        {% do refuse_if(query) %}
    {% endif %}
{% endmacro %}


{# Whether a member is to be left alone: held out, or contacted in the seven days through the as-of date, or since. #}
{% macro is_set_aside(is_holdout, last_contacted_on, as_of_date) -%}
    ({{ is_holdout }} or coalesce({{ last_contacted_on }} > {{ as_of_date }} - 7, false))
{%- endmacro %}
