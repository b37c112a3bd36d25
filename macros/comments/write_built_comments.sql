{#
  On DuckDB a commit costs more than its comments, so many tables share one. Not on a server,
  where holding many tables' locks could deadlock another job.
#}
{% macro write_built_comments(writes) %}
  {% for batch in writes | batch(200) %}
    {% if target.type != "duckdb" or not modules.dbt_inherit.attempt(
      "write many tables' comments at once", dbt_inherit.comment_on_columns, batch, quietly=true
    ) %}
      {% for write in batch %}
        {% do dbt_inherit.attempt_write(
          "column comments", dbt_inherit.write_comments, write.relation, write.kind, write.comments
        ) %}
      {% endfor %}
    {% endif %}
  {% endfor %}
{% endmacro %}
