{# The most characters that a column's comment may hold in this kind of relation, or none. #}
{% macro comment_limit(kind) %}
  {{ return(adapter.dispatch("comment_limit", "dbt_inherit")(kind)) }}
{% endmacro %}

{% macro default__comment_limit(kind) %}
  {{ return(none) }}
{% endmacro %}
