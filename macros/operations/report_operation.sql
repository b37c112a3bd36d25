{# An operation is run only to write, so a refusal fails it, once the rest is written. #}
{% macro report_operation(outcome) %}
  {% set count = outcome.written | length %}
  {% do log(
    "dbt-inherit: Changed the comments of " ~ count ~ (" relation." if count == 1 else " relations."),
    info=true
  ) %}
  {% if outcome.refused %}
    {% do exceptions.raise_compiler_error(
      "dbt-inherit could not write to " ~ outcome.refused | map("string") | unique | join(", ") ~ "."
    ) %}
  {% endif %}
{% endmacro %}
