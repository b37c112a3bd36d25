{# The relations' names as a list for `in`. #}
{% macro lowercase_names(relations) %}
  {% set names = [] %}
  {% for name in relations | map(attribute="identifier") | map("lower") | unique %}
    {% do names.append(dbt_inherit.text(name)) %}
  {% endfor %}
  {{ return("(" ~ names | join(", ") ~ ")") }}
{% endmacro %}
