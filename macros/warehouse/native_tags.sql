{# Each column's tags, as `{column: {tag: value}}`. None where the relation takes no tags. #}
{% macro read_tags(relation, kind) %}
  {{ return(adapter.dispatch("read_tags", "dbt_inherit")(relation, kind)) }}
{% endmacro %}

{% macro default__read_tags(relation, kind) %}
  {{ return(none) }}
{% endmacro %}

{# `changes.additions` is `{column: {tag: value}}`, and `changes.removals` is `{column: [tag]}`. #}
{% macro write_tags(relation, kind, changes) %}
  {{ return(adapter.dispatch("write_tags", "dbt_inherit")(relation, kind, changes)) }}
{% endmacro %}

{% macro default__write_tags(relation, kind, changes) %}
  {% do exceptions.raise_compiler_error("`read_tags` needs a `write_tags` for " ~ target.type ~ ".") %}
{% endmacro %}

{# One value of `dbt_inherit_native_tags` as `[tag, value]`, spelt as `read_tags` spells it. #}
{% macro parse_tag(setting, label) %}
  {{ return(adapter.dispatch("parse_tag", "dbt_inherit")(setting, label)) }}
{% endmacro %}

{% macro default__parse_tag(setting, label) %}
  {% set name, has_value, value = setting.partition("=") %}
  {{ return([name | trim, value | trim if has_value else label]) }}
{% endmacro %}

{# Rows of column, tag and value in the shape that `read_tags` gives. #}
{% macro tags_by_column(rows) %}
  {% set tags = {} %}
  {% for row in rows %}
    {% do tags.setdefault(row[0], {}).update({row[1]: row[2] or ""}) %}
  {% endfor %}
  {{ return(tags) }}
{% endmacro %}
