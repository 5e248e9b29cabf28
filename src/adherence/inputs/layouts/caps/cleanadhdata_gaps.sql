/*
input: monitoring_gaps
columns: [patientcode, monitor, startdate, enddate]
named: nonmonitoredperiods
*/
{% from '_columns.sql' import any_of with context %}
select
    source_file,
    row_number,
    row_problem,
    patientcode as person_id,
    monitor as device_id,
    startdate as start_date,
    enddate as end_date,
    {{ any_of('comments') }} as reason
from source
