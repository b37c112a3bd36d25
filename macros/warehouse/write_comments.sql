{# Sets the comments of some columns of one relation. An empty text removes the comment. #}
{% macro write_comments(relation, kind, comments) %}
  {{ return(adapter.dispatch("write_comments", "dbt_inherit")(relation, kind, comments)) }}
{% endmacro %}

{% macro default__write_comments(relation, kind, comments) %}
  {% call statement("dbt_inherit_comments") %}
    {% for column, comment in comments.items() %}
      comment on column {{ relation }}.{{ dbt_inherit.identifier(column) }}
        is {{ dbt_inherit.text(comment) if comment else "null" }};
    {% endfor %}
  {% endcall %}
  {% do adapter.commit() %}
{% endmacro %}
