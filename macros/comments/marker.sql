{# The twin of `outputs/marker.py`, for where the plugin cannot run. A test keeps them in step. #}
{% macro marker_pattern() %}
  {{ return(
    "(?:^| )\u2063(?!\\s)[^\u2063]+(?<!\\s)\u2063"
    ~ "| ?\\[(?:Confidential|PII|PHI|PCI|Restricted)(?:, \\w+)*; "
    ~ "(?:declared here|from [^\\s\\[\\].\u2063]+\\.[^\\[\\]\\n\u2063]+)\\]"
  ) }}
{% endmacro %}

{% macro without_marker(text) %}
  {{ return(modules.re.sub(dbt_inherit.marker_pattern(), "", text)) }}
{% endmacro %}

{# The text and the longest form of the marker that fits beside it. None when no form does. #}
{% macro fitted(text, marker, labels, limit) %}
  {% set forms = [marker] %}
  {% for some in [labels, labels[-1:]] if some %}
    {% do forms.append("\u2063[" ~ some | join(", ") | replace("\u2063", "") ~ "]\u2063") %}
  {% endfor %}
  {% for form in forms %}
    {% set comment = text ~ " " ~ form if text else form %}
    {% if limit is none or comment | length <= limit %}
      {{ return(comment) }}
    {% endif %}
  {% endfor %}
  {{ return(none) }}
{% endmacro %}
