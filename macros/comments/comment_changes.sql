{#
  The new comment for each column whose comment is wrong, as `outputs/comments.py` decides it.
  Unless the table `is_known`, a marker that it does not explain stays.
#}
{% macro comment_changes(table) %}
  {% set limit = dbt_inherit.comment_limit(table.kind) %}
  {% set changes = {} %}
  {% for name, column in dbt_inherit.column_facts(table).items() %}
    {% set comment = table.comments[name] %}
    {% set text = dbt_inherit.without_marker(comment) %}
    {% if column.marker %}
      {% set description = dbt_inherit.without_marker(column.entry.get("description") or "") %}
      {% set marked = dbt_inherit.fitted(text or description, column.marker, column.labels, limit)
        or dbt_inherit.fitted(text, column.marker, column.labels, limit) %}
      {% if not marked %}
        {% do dbt_inherit.warn(
          "The comment of " ~ table.node.name ~ "." ~ name ~ " leaves no room for a marker within "
          ~ limit ~ " characters."
        ) %}
      {% endif %}
      {% set wanted = marked or text %}
    {% else %}
      {# An origin's YAML holds no marker. A restyled or shortened one may be an origin's too. #}
      {% set may_be_declared = "; declared here]" in comment or "\u2063" in comment %}
      {% set stays = not table.is_known or (may_be_declared and column.declares_label) %}
      {% set wanted = comment if stays else text %}
    {% endif %}
    {% if wanted != comment %}
      {% do changes.update({name: wanted}) %}
    {% endif %}
  {% endfor %}
  {{ return(changes) }}
{% endmacro %}
