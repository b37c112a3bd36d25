{#
  How this warehouse spells what `dbt-inherit verify` needs. None where it is not supported.

    as_text   any column as text, by a cast that cannot fail
    matches   whether a regular expression is found anywhere in a text
    replace   a text with every match replaced
    words     `slot`, `row_id`, `word` and `place` for each word of `spaced_cells.spaced`
    preamble  what goes before a query
#}
{% macro verify_dialect() %}
  {{ return(adapter.dispatch("verify_dialect", "dbt_inherit")()) }}
{% endmacro %}

{% macro default__verify_dialect() %}
  {{ return(none) }}
{% endmacro %}

{% macro verify_dialect_of(as_text, matches, words, replace="regexp_replace(%s, %s, %s)", preamble="") %}
  {{ return({
    "as_text": as_text,
    "matches": matches,
    "replace": replace,
    "words": "select slot, row_id, " ~ words,
    "preamble": preamble,
  }) }}
{% endmacro %}

{% macro duckdb__verify_dialect() %}
  {{ return(dbt_inherit.verify_dialect_of(
    "cast(%s as varchar)",
    "regexp_matches(%s, %s)",
    "unnest(parts) as word, generate_subscripts(parts, 1) as place
      from (select slot, row_id, string_split(spaced, ' ') as parts from spaced_cells) as lists",
    replace="regexp_replace(%s, %s, %s, 'g')",
  )) }}
{% endmacro %}

{# Compiling these wide expressions would take longer than running them. #}
{% macro postgres__verify_dialect() %}
  {{ return(dbt_inherit.verify_dialect_of(
    'cast(%s as text) collate "default"',
    "(%s ~ %s)",
    "word, place from spaced_cells,
      unnest(string_to_array(spaced, ' ')) with ordinality as parts (word, place)",
    replace="regexp_replace(%s, %s, %s, 'g')",
    preamble="set transaction read only; set local jit = off;",
  )) }}
{% endmacro %}

{% macro redshift__verify_dialect() %}
  {{ return(dbt_inherit.verify_dialect_of(
    "cast(%s as varchar(65535))",
    "(%s ~ %s)",
    "cast(part as varchar(65535)) as word, place
      from (select slot, row_id, split_to_array(spaced, ' ') as parts from spaced_cells) as lists,
      lists.parts as part at place",
  )) }}
{% endmacro %}

{% macro snowflake__verify_dialect() %}
  {{ return(dbt_inherit.verify_dialect_of(
    "collate(to_varchar(%s), '')",
    "(regexp_instr(%s, %s) > 0)",
    "parts.value as word, parts.index as place
      from spaced_cells, lateral split_to_table(spaced_cells.spaced, ' ') as parts",
  )) }}
{% endmacro %}

{# `cast` refuses a struct, an array or JSON. #}
{% macro bigquery__verify_dialect() %}
  {{ return(dbt_inherit.verify_dialect_of(
    "nullif(format('%%t', %s), 'NULL')",
    "regexp_contains(%s, %s)",
    "word, place from spaced_cells, unnest(split(spaced, ' ')) as word with offset as place",
  )) }}
{% endmacro %}

{# Databricks too. #}
{% macro spark__verify_dialect() %}
  {{ return(dbt_inherit.verify_dialect_of(
    "cast(%s as string)",
    "(%s rlike %s)",
    "word, place from spaced_cells lateral view posexplode(split(spaced, ' ')) parts as place, word",
  )) }}
{% endmacro %}

{% macro verify_matches(expression, pattern) %}
  {{ return(dbt_inherit.verify_dialect().matches % (expression, dbt_inherit.text(pattern))) }}
{% endmacro %}

{% macro verify_replace(expression, pattern, replacement) %}
  {% set texts = (expression, dbt_inherit.text(pattern), dbt_inherit.text(replacement)) %}
  {{ return(dbt_inherit.verify_dialect().replace % texts) }}
{% endmacro %}
