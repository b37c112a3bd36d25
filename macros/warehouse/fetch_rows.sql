{# A query's rows. `run_query` guesses a type for each cell, which costs more than the query. #}
{% macro fetch_rows(sql) %}
  {% if target.type in ["duckdb", "postgres"] %}
    {{ return(adapter.add_query(sql, auto_begin=false)[1].fetchall()) }}
  {% endif %}
  {{ return(run_query(sql).rows) }}
{% endmacro %}
