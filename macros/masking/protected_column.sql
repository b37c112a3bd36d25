{% macro protected_column(name, column, kept_characters) %}
  {% if column.method == "null" %}
    {# Where the type is not known, the branch that is never taken gives it. #}
    {{ return("cast(null as " ~ column.type ~ ")" if column.type else "case when 1 = 0 then " ~ name ~ " end") }}
  {% endif %}
  {% set as_text = adapter.dispatch("value_as_text", "dbt_inherit")(name, column.type) %}
  {% if column.method == "mask" %}
    {# The first four characters never show, so a short value is not given away. #}
    {{ return("'****' || right(substring(" ~ as_text ~ ", 5), " ~ kept_characters ~ ")") }}
  {% endif %}
  {{ return(adapter.dispatch("hash_of_text", "dbt_inherit")(as_text)) }}
{% endmacro %}

{# A value of any type as text. A null must stay null. #}
{% macro default__value_as_text(name, type) %}
  {{ return("cast(" ~ name ~ " as " ~ dbt.type_string() ~ ")") }}
{% endmacro %}

{# SHA-256 in hexadecimal. #}
{% macro default__hash_of_text(expression) %}
  {{ return("sha2(" ~ expression ~ ", 256)") }}
{% endmacro %}
