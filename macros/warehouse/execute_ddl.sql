{# Not `run_query`: several drivers object to fetching from a statement that has no rows. #}
{% macro execute_ddl(sql) %}
  {% call statement("dbt_inherit_ddl", auto_begin=false) %}{{ sql | trim }}{% endcall %}
{% endmacro %}
