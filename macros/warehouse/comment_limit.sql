{# The most characters that a column's comment may hold, or none. #}
{% macro comment_limit() %}
  {{ return(adapter.dispatch("comment_limit", "dbt_inherit")()) }}
{% endmacro %}

{% macro default__comment_limit() %}
  {{ return(none) }}
{% endmacro %}
