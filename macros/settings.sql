{# Read here, so that vars are scoped and rendered as dbt does it. The plugin has the defaults. #}
{% macro settings() %}
  {% set values = {} %}
  {% for name in ["enabled", "enforce", "comments", "audit", "write_yml"] %}
    {% do values.update({name: var("dbt_inherit_" ~ name, none)}) %}
  {% endfor %}
  {{ return(values) }}
{% endmacro %}
