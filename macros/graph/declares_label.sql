{# Whether a column, or its table's `sensitivity`, declares a sensitive label. #}
{% macro declares_label(column, table_label) %}
  {% set declared = dbt_inherit.declared_meta(column) %}
  {% set flag = "(contains_|has_|is_)?(pii|phi|pci)|(is_)?sensitive" %}
  {% for key, value in declared.items() if modules.re.fullmatch(flag, key) %}
    {% if value | string | trim | lower not in ["false", "no", "n", "off", "0", "none"] %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}

  {% set tags = [
    column.get("tags"), (column.get("config") or {}).get("tags"),
    declared.get("tags"), declared.get("classifiers"),
  ] %}
  {% for tag in dbt_inherit.words_in(tags) %}
    {% if modules.re.fullmatch("(" ~ flag ~ "|confidential|restricted)([.:/].*)?", tag) %}
      {{ return(true) }}
    {% endif %}
  {% endfor %}

  {% set labels = dbt_inherit.words_in([declared.get("sensitivity"), declared.get("classifications")])
    or dbt_inherit.words_in([table_label]) %}
  {{ return(labels | reject("in", ["public", "internal", "low"]) | list | length > 0) }}
{% endmacro %}

{# Each value is none, a list, or a text such as `PII | PCI`. #}
{% macro words_in(values) %}
  {% set words = [] %}
  {% for value in values if value %}
    {% set text = value | join(",") if value is iterable and value is not string else value | string %}
    {% do words.extend(modules.re.split("[|,;]", text | lower) | map("trim") | select) %}
  {% endfor %}
  {{ return(words) }}
{% endmacro %}
