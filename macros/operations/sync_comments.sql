{# `dbt run-operation dbt_inherit.sync_comments`: writes comments and native tags from the meta. #}
{% macro sync_comments() %}
  {{ return(adapter.dispatch("sync_comments", "dbt_inherit")()) }}
{% endmacro %}

{% macro default__sync_comments() %}
  {% set traced = modules.dbt_inherit.decorate_graph(target.type) if modules.dbt_inherit is defined else none %}
  {% set tables = dbt_inherit.existing_tables(graph.nodes.values(), traced) %}
  {% set outcome = dbt_inherit.update_comments(tables, dbt_inherit.comment_changes) %}
  {% do outcome.refused.extend(dbt_inherit.update_native_tags(tables)) %}
  {% do dbt_inherit.report_operation(outcome) %}
{% endmacro %}
