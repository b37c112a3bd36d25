{% macro without_plugin() %}
  {% set settings = dbt_inherit.settings() %}
  {% set off = ["false", "no", "n", "off", "0"] %}
  {% if settings.enabled | string | trim | lower in off %}
    {{ return(none) }}
  {% endif %}

  {% set message = "dbt-inherit: the Python plugin is not installed, so no tags are inherited or checked. "
    ~ "It comes with the package: run `pip install ./dbt_packages/dbt_inherit` where dbt is installed." %}
  {% set enforce = settings.enforce | string | trim | lower not in off + ["none", ""] %}
  {# Raised while dbt parses too, so that it usually comes before anything is built. #}
  {% if enforce and flags.WHICH in ["build", "run", "seed", "snapshot"] %}
    {% do exceptions.raise_compiler_error(message ~ " `dbt_inherit_enforce` needs it.") %}
  {% elif execute %}
    {# Not `exceptions.warn`, which `--warn-error` would turn into a failure. #}
    {% do log("[WARNING] " ~ message, info=true) %}
  {% endif %}
{% endmacro %}
