{# After a build with the plugin. When it is off or has failed, no tag is touched. #}
{% macro tag_built_nodes(results) %}
  {% set traced = modules.dbt_inherit.decorate_graph(target.type) %}
  {% if traced %}
    {% do dbt_inherit.update_native_tags(
      dbt_inherit.existing_tables(dbt_inherit.built_nodes(results), traced)
    ) %}
  {% endif %}
{% endmacro %}
