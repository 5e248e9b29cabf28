{# A cohort's steps in words, by their place in `cohort_steps`. A rule that is not set has no step. #}
{% macro cohort_rules(cohort) %}
    {% set steps, index, rules = cohort_steps(), cohort.index, {} %}
    {% set dates = (' from ' ~ index['from'] if index['from'] else '') ~ (' up to ' ~ index.to if index.to else '') %}
    {% set washout = ' in the {} days before'.format(cohort.washout_days) %}
    {% if index.table %}
        {% do rules.update({
            steps.event: 'Listed in ' ~ index.table,
            steps.index: 'Has a date' ~ (dates or ' up to the as-of date') ~ (', with no other' ~ washout if cohort.washout_days else ''),
        }) %}
    {% else %}
        {% set kind = 'first_fill' if index.first_fill else 'discharge' %}
        {% do rules.update({steps.event: search_in_words(kind, index[kind]) ~ dates}) %}
        {% if cohort.washout_days %}
            {% do rules.update({
                steps.index: ('No fill of the class' if index.first_fill else 'No such discharge') ~ washout,
                steps.history: 'The claims reach back over those days',
            }) %}
        {% endif %}
    {% endif %}
    {% do rules.update({steps.reach: 'The claims reach the index date'}) %}
    {% set before = ' and for the {} days before'.format(cohort.enrolled_before_days) if cohort.enrolled_before_days else '' %}
    {% do rules.update({steps.enrolled: 'Enrolled on the index date' ~ before}) %}
    {% do rules.update({steps.alive: 'Discharged alive'}) if index.discharge %}
    {% if cohort.maximum_age is not none %}
        {% do rules.update({steps.age: 'Aged {} to {}'.format(cohort.minimum_age or 0, cohort.maximum_age)}) %}
    {% elif cohort.minimum_age is not none %}
        {% do rules.update({steps.age: 'Aged {} or over'.format(cohort.minimum_age)}) %}
    {% endif %}
    {% for search in cohort_searches(cohort) if search.role in ['include', 'exclude'] %}
        {% do rules.update({search.step: '{}{}{} from day {} to day {}'.format(
            'Excluded: ' if search.role == 'exclude' else '', search_in_words(search.kind, search.names),
            ' on {} or more days'.format(search.at_least) if search.at_least > 1 else '', search.from_day, search.to_day
        )}) %}
    {% endfor %}
    {% if cohort.landmark_days %}
        {% do rules.update({steps.landmark: 'Alive and still followed on day {}'.format(cohort.landmark_days)}) %}
        {% do rules.update({steps.outcome: 'Without the outcome by that day'}) if cohort.outcome %}
    {% endif %}
    {{ return(rules) }}
{% endmacro %}


{% macro search_in_words(kind, names) %}
    {% set verb = {
        'first_fill': 'Filled', 'drug': 'Filled', 'on_drug': 'Had supply of', 'value_set': 'Had a claim with', 'discharge': 'Discharged after',
    }[kind] %}
    {{ return(verb ~ ' ' ~ names | join(' or ')) }}
{% endmacro %}
