{# A mapping's values by their unquoted keys, and in lower case where that is free. #}
{% macro spellings(mapping) %}
  {% set found = {} %}
  {% for name, value in mapping.items() %}
    {% do found.update({name.strip('"`'): value}) %}
  {% endfor %}
  {% for name, value in found.items() | list %}
    {% do found.setdefault(name | lower, value) %}
  {% endfor %}
  {{ return(found) }}
{% endmacro %}
