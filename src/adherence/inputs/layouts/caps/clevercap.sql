/*
input: openings
columns: [patientnumber, datestamp, eventtype]
*/
{% from '_columns.sql' import any_of with context %}
{% from 'caps/_ids.sql' import file_stem %}
select
    source_file,
    row_number,
    row_problem,
    coalesce(patientnumber, {{ file_stem() }}) as person_id,
    datestamp as opened_at,
    {{ any_of('cleverkey') }} as device_id
from source
where lower(eventtype) = 'taken' or row_problem is not null
