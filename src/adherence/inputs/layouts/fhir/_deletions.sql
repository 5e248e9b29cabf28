{# Import this file `with context`, into a layout that uses `deletions`. #}

{# Whether the server has deleted this version of a resource. Only a version known to be later than the deletion stands. #}
{% macro is_deleted(type, id, updated) -%}
    {% if 'deletions' in has -%}
        exists (
            from deletions
            where
                fhir_deleted_type = '{{ type }}' and fhir_deleted_id = {{ id }}
                and coalesce(try_cast(deleted_at as timestamptz), 'infinity') >= coalesce(try_cast({{ updated }} as timestamptz), '-infinity')
        )
    {%- else %}false{% endif %}
{%- endmacro %}
