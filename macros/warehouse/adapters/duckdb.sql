{% macro duckdb__read_columns(relations) %}
  {% set database = relations[0].database %}
  {% set schema = dbt_inherit.text(relations[0].schema) %}
  {% set query %}
    select table_name, column_name, data_type, columns.comment,
      {# An attached SQLite or PostgreSQL database keeps no comments for us. #}
      case when databases.type in ('duckdb', 'ducklake', 'motherduck')
        then 'table' else 'uncommentable' end
    from duckdb_columns() as columns
    join duckdb_databases() as databases using (database_name)
    {% if database %}
    where lower(database_name) = lower({{ dbt_inherit.text(database) }})
      and lower(schema_name) = lower({{ schema }})
    {% else %}
    {# The first part of a two-part name is a schema or an attached database. #}
    where (database_name = current_database() and lower(schema_name) = lower({{ schema }}))
      or (lower(database_name) = lower({{ schema }}) and schema_name = 'main')
    {% endif %}
    order by table_name, column_index
  {% endset %}
  {{ return(dbt_inherit.fetch_rows(query)) }}
{% endmacro %}

{% macro duckdb__audit_dialect() %}
  {{ return(dbt_inherit.audit_dialect_of("text")) }}
{% endmacro %}

{# DuckDB reads one JSON text many times faster than it parses as many literals. #}
{% macro duckdb__audit_values(table, batch, dialect) -%}
  select {% for _ in table.fields %}nullif(cells[{{ loop.index }}], ''){{ ", " if not loop.last }}{% endfor %}
  from (select unnest(from_json({{ dialect.literal(tojson(batch)) }}, '[["varchar"]]')) as cells)
{%- endmacro %}

{% macro duckdb__hash_of_text(expression) %}
  {{ return("sha256(" ~ expression ~ ")") }}
{% endmacro %}
