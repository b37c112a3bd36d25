{#
  The columns of relations that share one schema, in order. Each row is table, column, type,
  comment and the kind of relation. The kind is none where comments are not supported.
#}
{% macro read_columns(relations) %}
  {{ return(adapter.dispatch("read_columns", "dbt_inherit")(relations)) }}
{% endmacro %}

{% macro default__read_columns(relations) %}
  {% set rows = [] %}
  {% for wanted in relations %}
    {% set relation = adapter.get_relation(wanted.database, wanted.schema, wanted.identifier) %}
    {% for column in (adapter.get_columns_in_relation(relation) if relation else []) %}
      {% do rows.append([wanted.identifier, column.name, column.dtype, none, none]) %}
    {% endfor %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}

{% macro duckdb__read_columns(relations) %}
  {% set query %}
    select table_name, column_name, data_type, comment, 'table'
    from duckdb_columns()
    where lower(database_name) = lower({{ dbt_inherit.text(relations[0].database or target.database) }})
      and lower(schema_name) = lower({{ dbt_inherit.text(relations[0].schema) }})
    order by table_name, column_index
  {% endset %}
  {{ return(run_query(query).rows) }}
{% endmacro %}
