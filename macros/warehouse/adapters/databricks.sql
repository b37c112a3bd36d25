{# Literals, and all that concerns the Hive metastore, come from Spark's macros. #}
{% macro databricks__read_columns(relations) %}
  {% set first = relations[0] %}
  {% if first.is_hive_metastore() %}
    {{ return(dbt_inherit.spark__read_columns(relations)) }}
  {% endif %}
  {% set catalog = dbt_inherit.identifier(first.database) %}
  {% set view_kind = "view" if adapter.compare_dbr_version(16, 1) >= 0 else "uncommentable" %}
  {% set query %}
    select c.table_name, c.column_name, c.full_data_type, c.comment,
      case t.table_type
        when 'VIEW' then '{{ view_kind }}'
        when 'MATERIALIZED_VIEW' then 'materialized view'
        when 'STREAMING_TABLE' then 'streaming table'
        when 'FOREIGN' then 'uncommentable'
        when 'METRIC_VIEW' then 'uncommentable'
        else 'table'
      end as kind
    from {{ catalog }}.information_schema.columns c
    join {{ catalog }}.information_schema.tables t
      on t.table_catalog = c.table_catalog
      and t.table_schema = c.table_schema
      and t.table_name = c.table_name
    where c.table_catalog = {{ dbt_inherit.text(first.database | lower) }}
      and c.table_schema = {{ dbt_inherit.text(first.schema | lower) }}
      and c.table_name in {{ dbt_inherit.lowercase_names(relations) }}
    order by c.table_name, c.ordinal_position
  {% endset %}
  {{ return(run_query(query).rows) }}
{% endmacro %}

{% macro databricks__write_comments(relation, kind, comments) %}
  {% set clauses = [] %}
  {% for column, comment in comments.items() %}
    {% set name, literal = dbt_inherit.identifier(column), dbt_inherit.text(comment) %}
    {% if kind == "view" %}
      {% do dbt_inherit.execute_ddl("comment on column " ~ relation ~ "." ~ name ~ " is " ~ literal) %}
    {% else %}
      {% do clauses.append(name ~ " comment " ~ literal) %}
    {% endif %}
  {% endfor %}
  {% set noun = "table" if kind == "metastore table" else kind %}
  {% set takes_many = kind == "table" and adapter.compare_dbr_version(16, 3) >= 0 %}
  {% for clause in ([clauses | join(", ")] if takes_many else clauses) %}
    {% do dbt_inherit.execute_ddl("alter " ~ noun ~ " " ~ relation ~ " alter column " ~ clause) %}
  {% endfor %}
{% endmacro %}

{% macro databricks__audit_dialect() %}
  {{ return(dbt_inherit.audit_dialect_of("string", options="using delta")) }}
{% endmacro %}

{% macro databricks__read_tags(relation, kind) %}
  {% if relation.is_hive_metastore() %}
    {{ return(none) }}
  {% endif %}
  {% set query %}
    select column_name, tag_name, tag_value
    from {{ dbt_inherit.identifier(relation.database) }}.information_schema.column_tags
    where catalog_name = {{ dbt_inherit.text(relation.database | lower) }}
      and schema_name = {{ dbt_inherit.text(relation.schema | lower) }}
      and table_name = {{ dbt_inherit.text(relation.identifier | lower) }}
  {% endset %}
  {{ return(dbt_inherit.tags_by_column(run_query(query).rows)) }}
{% endmacro %}

{% macro databricks__write_tags(relation, kind, changes) %}
  {# `alter view` cannot tag a column, and `alter table` takes a view. #}
  {% set alter = "alter " ~ ("table" if kind == "view" else kind) ~ " " ~ relation ~ " alter column " %}
  {% for column, tags in changes.additions.items() %}
    {% set pairs = [] %}
    {% for name, value in tags.items() %}
      {% do pairs.append(dbt_inherit.text(name) ~ " = " ~ dbt_inherit.text(value)) %}
    {% endfor %}
    {% do dbt_inherit.execute_ddl(
      alter ~ dbt_inherit.identifier(column) ~ " set tags (" ~ pairs | join(", ") ~ ")"
    ) %}
  {% endfor %}
  {% for column, names in changes.removals.items() %}
    {% set literals = [] %}
    {% for name in names %}
      {% do literals.append(dbt_inherit.text(name)) %}
    {% endfor %}
    {% do dbt_inherit.execute_ddl(
      alter ~ dbt_inherit.identifier(column) ~ " unset tags (" ~ literals | join(", ") ~ ")"
    ) %}
  {% endfor %}
{% endmacro %}
