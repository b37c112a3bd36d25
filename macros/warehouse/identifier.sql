{# A quoted name. `adapter.quote` does not escape a quote inside it. #}
{% macro identifier(name) %}
  {% set quote = adapter.quote("x")[-1] %}
  {{ return(adapter.quote(name | replace(quote, quote ~ quote))) }}
{% endmacro %}
