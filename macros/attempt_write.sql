{# False when the write was refused. Only the plugin can catch the warehouse's error. #}
{% macro attempt_write(what, macro, relation, kind, changes) %}
  {% set purpose = "write the " ~ what ~ " of " ~ relation %}
  {% if kind == "not owned" %}
    {% do dbt_inherit.warn("Could not " ~ purpose ~ ": the role does not own it.") %}
    {{ return(false) }}
  {% elif modules.dbt_inherit is defined %}
    {{ return(modules.dbt_inherit.attempt(purpose, macro, relation, kind, changes)) }}
  {% endif %}
  {% do macro(relation, kind, changes) %}
  {{ return(true) }}
{% endmacro %}
