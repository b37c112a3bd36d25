{% macro on_run_end(results) %}
  {% if modules.dbt_inherit is not defined %}
    {% do dbt_inherit.without_plugin() %}
  {% elif execute %}
    {% for write in modules.dbt_inherit.capture(results) %}
      {% do modules.dbt_inherit.attempt(
        "write the column comments of " ~ write.relation,
        dbt_inherit.write_comments, write.relation, write.kind, write.comments
      ) %}
    {% endfor %}
  {% endif %}
  {{ return("") }}
{% endmacro %}
