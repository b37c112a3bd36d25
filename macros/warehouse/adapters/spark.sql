{# Spark substitutes `${name}` even inside a literal. #}
{% macro spark__text(value) %}
  {{ return(dbt_inherit.backslashed_text(value) | replace("${", "$\\u007B")) }}
{% endmacro %}

{# Spark has no catalog to query, and only `describe` shows comments. #}
{% macro spark__read_columns(relations) %}
  {% set rows = [] %}
  {% for wanted in relations %}
    {% set relation = adapter.get_relation(wanted.database, wanted.schema, wanted.identifier) %}
    {% if relation %}
      {% set kind = "uncommentable" if relation.is_view else "table" %}
      {% for row in run_query("describe table " ~ relation).rows %}
        {# The partition columns follow again, after a blank line or a heading. #}
        {% if not row[0] or (row[0].startswith("#") and not row[1]) %}
          {% break %}
        {% endif %}
        {% if not row[0].startswith("_hoodie_") %}
          {% do rows.append([wanted.identifier, row[0], row[1], row[2], kind]) %}
        {% endif %}
      {% endfor %}
    {% endif %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}

{% macro spark__write_comments(relation, kind, comments) %}
  {% for column, comment in comments.items() %}
    {% do dbt_inherit.execute_ddl(
      "alter table " ~ relation ~ " change column " ~ dbt_inherit.identifier(column)
      ~ " comment " ~ dbt_inherit.text(comment)
    ) %}
  {% endfor %}
{% endmacro %}

{# A plain Spark table cannot delete rows. #}
{% macro spark__audit_dialect() %}
  {{ return(dbt_inherit.audit_dialect_of("string", options="using delta")) }}
{% endmacro %}
