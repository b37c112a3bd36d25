{# The graph's entries for what this run built. A failed or skipped model is not among them. #}
{% macro built_nodes(results) %}
  {% set nodes = [] %}
  {% for result in results if result.status in ["success", "partial success"] %}
    {% if result.node.unique_id in graph.nodes %}
      {% do nodes.append(graph.nodes[result.node.unique_id]) %}
    {% endif %}
  {% endfor %}
  {{ return(nodes) }}
{% endmacro %}
