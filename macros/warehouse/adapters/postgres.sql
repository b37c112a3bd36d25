{# `E` makes it mean the same whatever `standard_conforming_strings` is. #}
{% macro postgres__text(value) %}
  {{ return("E" ~ dbt_inherit.default__text(value | replace("\\", "\\\\"))) }}
{% endmacro %}

{% macro postgres__read_columns(relations) %}
  {% set kind = "case when pg_has_role(c.relowner, 'usage') then 'table' else 'not owned' end" %}
  {{ return(dbt_inherit.read_pg_catalog(relations, kind)) }}
{% endmacro %}

{# Not `information_schema`, which omits materialized views and columns that are not granted. #}
{% macro read_pg_catalog(relations, kind_sql) %}
  {% set database = dbt_inherit.text(relations[0].database or target.database) %}
  {% set schema = dbt_inherit.text(relations[0].schema) %}
  {% set query %}
    select c.relname, a.attname, format_type(a.atttypid, a.atttypmod), d.description,
      {{ kind_sql }} as kind
    from pg_catalog.pg_class c
    join pg_catalog.pg_attribute a on a.attrelid = c.oid
    left join pg_catalog.pg_description d on d.objoid = c.oid and d.objsubid = a.attnum
    where c.relnamespace = (
        select oid from pg_catalog.pg_namespace
        where lower(nspname) = lower({{ schema }})
        order by case when nspname = {{ schema }} then 0 else 1 end
        limit 1
      )
      and has_schema_privilege(c.relnamespace, 'usage')
      and lower(current_database()) = lower({{ database }})
      and lower(c.relname) in {{ dbt_inherit.lowercase_names(relations) }}
      and c.relkind in ('r', 'p', 'v', 'm', 'f')
      and a.attnum > 0
      and not a.attisdropped
    order by c.relname, a.attnum
  {% endset %}
  {{ return(dbt_inherit.fetch_rows(query)) }}
{% endmacro %}

{# After dbt's own `commit` the driver opens no transaction, so each statement would stand alone. #}
{% macro postgres__audit_dialect() %}
  {{ return(dbt_inherit.audit_dialect_of("text", begin="begin")) }}
{% endmacro %}

{% macro postgres__hash_of_text(expression) %}
  {{ return("encode(sha256(convert_to(" ~ expression ~ ", 'UTF8')), 'hex')") }}
{% endmacro %}
