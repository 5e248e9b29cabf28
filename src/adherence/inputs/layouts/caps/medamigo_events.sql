/*
input: openings
columns: [patientcode, date]
without: [nbopenings, recordedopenings, addedopenings, adverseevent, implementation]
*/
{% from '_columns.sql' import any_of with context %}
-- MedAmigo's event lists, as CleanADHdata takes them.
select
    source_file,
    row_number,
    row_problem,
    patientcode as person_id,
    date as opened_at,
    {{ any_of('monitor', 'monitoringid') }} as device_id
from source
