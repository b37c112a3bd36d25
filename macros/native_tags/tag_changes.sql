{# What `write_tags` should change. Only a tag and value that the mapping names are ours. #}
{% macro tag_changes(table, existing, mapping) %}
  {% set ours = mapping.values() | list %}
  {% set spellings = dbt_inherit.spellings(existing) %}
  {% set additions, removals = {}, {} %}
  {% for name, column in dbt_inherit.column_facts(table).items() %}
    {% set present = spellings.get(name) or spellings.get(name | lower) or {} %}
    {% set wanted = {} %}
    {# Labels come lowest first, so the highest has the last word on a tag that they share. #}
    {% for label in column.labels | map("lower") if label in mapping %}
      {% do wanted.update([mapping[label]]) %}
    {% endfor %}

    {% set in_yaml = (column.entry.get("databricks_tags") or {}) | list
      + (["policy_tags"] if column.entry.get("policy_tags") else []) %}
    {% for tag, value in wanted.items() if tag not in in_yaml %}
      {% if tag not in present or (present[tag] != value and [tag, present[tag]] in ours) %}
        {% do additions.setdefault(name, {}).update({tag: value}) %}
      {% endif %}
    {% endfor %}

    {# Without the plugin, an origin has a declaration and no list of labels. #}
    {% if table.is_known and (column.labels or not column.declares_label) %}
      {% for tag, value in present.items() if [tag, value] in ours %}
        {% if tag not in wanted and tag not in in_yaml %}
          {% do removals.setdefault(name, []).append(tag) %}
        {% endif %}
      {% endfor %}
    {% endif %}
  {% endfor %}
  {{ return({"additions": additions, "removals": removals}) }}
{% endmacro %}
