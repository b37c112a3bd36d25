{# `dbt run-operation dbt_inherit.clear_comments`: takes every marker of ours out of the comments. #}
{% macro clear_comments() %}
  {{ return(adapter.dispatch("clear_comments", "dbt_inherit")()) }}
{% endmacro %}

{% macro default__clear_comments() %}
  {% set tables = dbt_inherit.existing_tables(graph.nodes.values()) %}
  {% do dbt_inherit.report_operation(dbt_inherit.update_comments(tables, dbt_inherit.cleared_comments)) %}
{% endmacro %}

{% macro cleared_comments(table) %}
  {% set changes = {} %}
  {% for name, comment in table.comments.items() %}
    {% set text = dbt_inherit.without_marker(comment) %}
    {% if text != comment %}
      {% do changes.update({name: text}) %}
    {% endif %}
  {% endfor %}
  {{ return(changes) }}
{% endmacro %}
