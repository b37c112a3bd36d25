{# Writes each table's `changes_for(table)`. Returns the relations written and those refused. #}
{% macro update_comments(tables, changes_for) %}
  {% set outcome = {"written": [], "refused": []} %}
  {% if tables | rejectattr("kind") | list %}
    {% do dbt_inherit.warn(
      "Column comments are not supported on " ~ target.type ~ ", so none were written. "
      ~ "Set `dbt_inherit_comments: false` to silence this."
    ) %}
  {% endif %}
  {% for table in tables if table.kind %}
    {% set changes = changes_for(table) %}
    {% if changes %}
      {% set done = dbt_inherit.attempt_write(
        "column comments", dbt_inherit.write_comments, table.relation, table.kind, changes
      ) %}
      {% do outcome["written" if done else "refused"].append(table.relation) %}
    {% endif %}
  {% endfor %}
  {{ return(outcome) }}
{% endmacro %}
