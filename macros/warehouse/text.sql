{# A string literal that stays text, whatever it holds. #}
{% macro text(value) %}
  {{ return(adapter.dispatch("text", "dbt_inherit")(value)) }}
{% endmacro %}

{% macro default__text(value) %}
  {{ return("'" ~ value | replace("'", "''") ~ "'") }}
{% endmacro %}
