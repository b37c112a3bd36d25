{# Every column of a `ref` or a `source`, with each sensitive one hashed, masked or nulled. #}
{% macro select_masked(relation) %}
  {% if not execute %}
    {{ return("") }}
  {% endif %}
  {% if relation is string or relation.identifier is not defined %}
    {% do exceptions.raise_compiler_error("dbt-inherit: `select_masked` takes a `ref()` or a `source()`.") %}
  {% endif %}
  {% set parents = ((model or {}).get("depends_on") or {}).get("nodes") or [] %}
  {% set plan = modules.dbt_inherit.masking_plan(relation, parents, target.type)
    if modules.dbt_inherit is defined else {"problem": "the Python plugin is not installed"} %}
  {% if plan.problem %}
    {% do exceptions.raise_compiler_error(
      "dbt-inherit: `select_masked` has no labels for " ~ relation.render() ~ ": " ~ plan.problem ~ "."
    ) %}
  {% endif %}

  {% set items = [] %}
  {% for column in plan.columns %}
    {% set name = dbt_inherit.identifier(column.name) %}
    {% do items.append(
      dbt_inherit.protected_column(name, column, plan.kept_characters) ~ " as " ~ name
      if column.method else name
    ) %}
  {% endfor %}
  {{ return("select\n  " ~ items | join(",\n  ") ~ "\nfrom " ~ relation) }}
{% endmacro %}
