{% macro bigquery__text(value) %}
  {{ return(dbt_inherit.backslashed_text(value)) }}
{% endmacro %}

{% macro bigquery__comment_limit(kind) %}
  {{ return(1024) }}
{% endmacro %}

{% macro bigquery__read_columns(relations) %}
  {% set dataset = relations[0].include(identifier=false) %}
  {% set query %}
    select c.table_name, c.column_name, c.data_type, p.description,
      case t.table_type
        when 'VIEW' then 'view'
        when 'MATERIALIZED VIEW' then 'uncommentable'
        when 'SNAPSHOT' then 'uncommentable'
        else 'table'
      end as kind
    from {{ dataset }}.INFORMATION_SCHEMA.COLUMNS c
    join {{ dataset }}.INFORMATION_SCHEMA.TABLES t on t.table_name = c.table_name
    left join {{ dataset }}.INFORMATION_SCHEMA.COLUMN_FIELD_PATHS p
      on p.table_name = c.table_name and p.field_path = c.column_name
    where c.is_hidden = 'NO'
      and lower(c.table_name) in {{ dbt_inherit.lowercase_names(relations) }}
    order by c.table_name, c.ordinal_position
  {% endset %}
  {{ return(run_query(query).rows) }}
{% endmacro %}

{% macro bigquery__write_comments(relation, kind, comments) %}
  {% set fields = dbt_inherit.bigquery_fields(relation) %}
  {% set updates = {} %}
  {% for column, comment in comments.items() %}
    {% do updates.update({column: dict(fields[column], description=comment)}) %}
  {% endfor %}
  {% do adapter.update_columns(relation, updates) %}
{% endmacro %}

{# A column holds one policy tag, so it is one tag whose value is the resource name. #}
{% macro bigquery__parse_tag(setting, label) %}
  {{ return(["policy_tags", setting | trim]) }}
{% endmacro %}

{% macro bigquery__read_tags(relation, kind) %}
  {% if kind != "table" %}
    {{ return(none) }}
  {% endif %}
  {% set rows = [] %}
  {% for column, field in dbt_inherit.bigquery_fields(relation).items() if field.policy_tags %}
    {% do rows.append([column, "policy_tags", field.policy_tags[0]]) %}
  {% endfor %}
  {{ return(dbt_inherit.tags_by_column(rows)) }}
{% endmacro %}

{% macro bigquery__write_tags(relation, kind, changes) %}
  {% set updates = {} %}
  {% for column, field in dbt_inherit.bigquery_fields(relation).items() %}
    {% if column in changes.additions and field.is_record %}
      {% do dbt_inherit.warn(relation ~ "." ~ column ~ " is a struct, which takes no policy tag.") %}
    {% elif column in changes.additions %}
      {% do updates.update({column: dict(field, policy_tags=[changes.additions[column].policy_tags])}) %}
    {% elif column in changes.removals %}
      {% do updates.update({column: dict(field, policy_tags=[])}) %}
    {% endif %}
  {% endfor %}
  {% do adapter.update_columns(relation, updates) %}
{% endmacro %}

{#
  `update_columns` overwrites both the description and the policy tags of a column that it is
  given, so each update starts from what is there. It leaves other columns and nested fields alone.
#}
{% macro bigquery_fields(relation) %}
  {% set fields = {} %}
  {% for field in adapter.get_bq_table(relation).schema %}
    {% do fields.update({field.name: {
      "description": field.description or "",
      "policy_tags": field.policy_tags.names | list if field.policy_tags else [],
      "is_record": field.field_type in ["RECORD", "STRUCT"],
    }}) %}
  {% endfor %}
  {{ return(fields) }}
{% endmacro %}

{% macro bigquery__audit_dialect() %}
  {{ return(dbt_inherit.audit_dialect_of("string")) }}
{% endmacro %}

{# `cast` takes no struct or array, and `format` spells a null as text. #}
{% macro bigquery__value_as_text(name, type) %}
  {{ return("if(" ~ name ~ " is null, null, format('%t', " ~ name ~ "))") }}
{% endmacro %}

{% macro bigquery__hash_of_text(expression) %}
  {{ return("to_hex(sha256(" ~ expression ~ "))") }}
{% endmacro %}
