{# A string literal that stays text, whatever it holds. #}
{% macro text(value) %}
  {{ return(adapter.dispatch("text", "dbt_inherit")(value)) }}
{% endmacro %}

{% macro default__text(value) %}'{{ value | replace("'", "''") }}'{% endmacro %}

{# For the warehouses where a backslash escapes, and a doubled quote may not. #}
{% macro backslashed_text(value) %}
  {% set escaped = value | replace("\\", "\\\\") | replace("'", "\\'") %}
  {{ return("'" ~ escaped | replace("\n", "\\n") | replace("\r", "\\r") ~ "'") }}
{% endmacro %}
