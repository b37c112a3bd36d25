{# Spark substitutes `${name}` even inside a literal. #}
{% macro spark__text(value) %}
  {{ return(dbt_inherit.backslashed_text(value) | replace("${", "$\\u007B")) }}
{% endmacro %}

{# Spark has no catalog to query, and only `describe` shows comments. #}
{% macro spark__read_columns(relations) %}
  {% set rows = [] %}
  {% for relation in relations if adapter.get_relation(relation.database, relation.schema, relation.identifier) %}
    {% set described = run_query("describe table extended " ~ relation).rows %}
    {% set columns, details = [], {} %}
    {% for row in described %}
      {# The columns end at a blank line or a heading. #}
      {% if details or not row[0] or (row[0].startswith("#") and not row[1]) %}
        {% do details.update({row[0]: row[1] | lower}) %}
      {% elif not row[0].startswith("_hoodie_") %}
        {% do columns.append(row) %}
      {% endif %}
    {% endfor %}
    {# Not from dbt's cache, which lacks the format of what this run has built. #}
    {% set kind = "uncommentable" if details.get("Type") == "view"
      else "table" if details.get("Provider") in ["delta", "iceberg"] else "metastore table" %}
    {% for column in columns %}
      {% do rows.append([relation.identifier, column[0], column[1], column[2], kind]) %}
    {% endfor %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}

{# Hive's metastore has room for 256 characters, and Glue for 255. #}
{% macro spark__comment_limit(kind) %}
  {{ return(255 if kind == "metastore table" else none) }}
{% endmacro %}

{% macro spark__write_comments(relation, kind, comments) %}
  {% for column, comment in comments.items() %}
    {% do dbt_inherit.execute_ddl(
      "alter table " ~ relation ~ " change column " ~ dbt_inherit.identifier(column)
      ~ " comment " ~ dbt_inherit.text(comment)
    ) %}
  {% endfor %}
{% endmacro %}

{# A plain Spark table cannot delete rows, so without Delta there is no audit. #}
{% macro spark__audit_dialect() %}
  {% for setting in ["spark.sql.extensions", "spark.sql.sources.default"] %}
    {% if "delta" in run_query("set " ~ setting).rows[0][1] | lower %}
      {{ return(dbt_inherit.audit_dialect_of("string", options="using delta")) }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}
