{# An export that names no patient is known by its file's name, without folder or extension. #}
{% macro file_stem() -%}
    regexp_replace(regexp_extract(source_file, '[^/]*$'), '(?i)\.(csv|tsv|txt|psv|tab|dat|xls[xm]?|ods)(\.gz|:.*)?$', '')
{%- endmacro %}

{# Some exports give an id on its first row only, and `--` for none. #}
{% macro filled_down(value) -%}
    last_value(nullif({{ value }}, '--') ignore nulls) over (partition by source_file order by row_number)
{%- endmacro %}
