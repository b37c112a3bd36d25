{# Not `exceptions.warn`, which `--warn-error` would turn into a failure. #}
{% macro warn(message) %}
  {% do log("[WARNING] dbt-inherit: " ~ message, info=true) %}
{% endmacro %}
