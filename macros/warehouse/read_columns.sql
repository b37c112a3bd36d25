{#
  The columns of relations that share one schema, in order. Each row is table, column, type,
  comment and the kind of relation. A relation that is missing or hidden has no rows.

  The kind goes back to `write_comments`, except for these:
    none             we do not know how this warehouse keeps comments
    "uncommentable"  its columns take no comments, as those of a late-binding view
    "not owned"      they do, but not from this role
#}
{% macro read_columns(relations) %}
  {{ return(adapter.dispatch("read_columns", "dbt_inherit")(relations)) }}
{% endmacro %}

{% macro default__read_columns(relations) %}
  {% set rows = [] %}
  {% for wanted in relations %}
    {% set relation = adapter.get_relation(wanted.database, wanted.schema, wanted.identifier) %}
    {% for column in (adapter.get_columns_in_relation(relation) if relation else []) %}
      {% do rows.append([wanted.identifier, column.name, column.dtype, none, none]) %}
    {% endfor %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}
