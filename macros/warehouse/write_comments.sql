{# Sets the comments of some columns of one relation. An empty text removes the comment. #}
{% macro write_comments(relation, kind, comments) %}
  {{ return(adapter.dispatch("write_comments", "dbt_inherit")(relation, kind, comments)) }}
{% endmacro %}

{% macro default__write_comments(relation, kind, comments) %}
  {% do dbt_inherit.comment_on_columns([{"relation": relation, "comments": comments}]) %}
{% endmacro %}

{# One transaction for all of `writes`. #}
{% macro comment_on_columns(writes) %}
  {% set text = adapter.dispatch("text", "dbt_inherit") %}
  {% call statement("dbt_inherit_comments") %}
    {%- for write in writes %}
      {%- set relation = write["relation"] | string %}
      {%- for column, comment in write["comments"].items() %}
      comment on column {{ relation }}.{{ dbt_inherit.identifier(column) }}
        is {{ text(comment) if comment else "null" }};
      {%- endfor %}
    {%- endfor %}
  {% endcall %}
  {% do adapter.commit() %}
{% endmacro %}
