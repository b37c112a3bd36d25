{# Redshift falls back on PostgreSQL's macros, and has neither `E''` nor `pg_has_role`. #}
{% macro redshift__text(value) %}
  {{ return(dbt_inherit.backslashed_text(value)) }}
{% endmacro %}

{% macro redshift__read_columns(relations) %}
  {% set database = relations[0].database or target.database %}
  {% set is_local = database | lower == target.database | lower %}
  {% set rows = dbt_inherit.read_pg_catalog(relations, "'table'::text") | list if is_local else [] %}
  {% set found = rows | map("first") | map("lower") | list %}
  {% set missing = [] %}
  {% for relation in relations if relation.identifier | lower not in found %}
    {% do missing.append(relation) %}
  {% endfor %}
  {% if not missing %}
    {{ return(rows) }}
  {% endif %}

  {# Late-binding views, external tables and other databases have no rows in `pg_attribute`. #}
  {% set view, database_column, schema_column = ("svv_columns", "table_catalog", "table_schema")
    if is_local else ("svv_all_columns", "database_name", "schema_name") %}
  {% set query %}
    select table_name, column_name, data_type, remarks, 'uncommentable'::text as kind
    from pg_catalog.{{ view }}
    where lower({{ database_column }}) = {{ dbt_inherit.text(database | lower) }}
      and lower({{ schema_column }}) = {{ dbt_inherit.text(relations[0].schema | lower) }}
      and lower(table_name) in {{ dbt_inherit.lowercase_names(missing) }}
    order by table_name, ordinal_position
  {% endset %}
  {{ return(rows + run_query(query).rows | list) }}
{% endmacro %}

{# One at a time: the adapter's splitter misreads a literal that ends in a backslash. #}
{% macro redshift__write_comments(relation, kind, comments) %}
  {% for column, comment in comments.items() %}
    {% call statement("dbt_inherit_comments") %}
      comment on column {{ relation }}.{{ dbt_inherit.identifier(column) }}
        is {{ dbt_inherit.text(comment) if comment else "null" }}
    {% endcall %}
  {% endfor %}
  {% do adapter.commit() %}
{% endmacro %}
