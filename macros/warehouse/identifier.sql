{# A quoted name. Only some adapters' `quote` escapes a quote inside it. #}
{% macro identifier(name) %}
  {%- set opening, closing = adapter.quote("x").split("x") -%}
  {{ opening ~ name | replace(closing, closing ~ closing) ~ closing }}
{%- endmacro %}
