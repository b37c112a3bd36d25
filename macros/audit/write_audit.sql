{#
  One transaction, where the warehouse has them. Elsewhere the order matters: the trail comes
  first, and old rows go last, so that the next run can make up whatever was refused.
#}
{% macro write_audit(write) %}
  {% set dialect = dbt_inherit.audit_dialect() %}
  {% if write["create"] and not adapter.check_schema_exists(target.get("database"), target.schema) %}
    {% do adapter.create_schema(dbt_inherit.audit_relation(write["create"][0].name)) %}
  {% endif %}

  {% if dialect.begin %}
    {% call statement("dbt_inherit_audit") %}{{ dialect.begin }}{% endcall %}
  {% endif %}
  {% for table in write["create"] %}
    {% call statement("dbt_inherit_audit") %}
      create table if not exists {{ dbt_inherit.audit_relation(table.name) }} (
        {%- for name, kind in table.types.items() %}
        {{ name }} {{ dialect.types[kind] }}{{ "," if not loop.last }}
        {%- endfor %}
      ) {{ dialect.options }}
    {% endcall %}
  {% endfor %}

  {% for table, batches in write["insert"] %}
    {% for batch in batches %}
      {% call statement("dbt_inherit_audit") %}
        insert into {{ dbt_inherit.audit_relation(table.name) }} ({{ table.fields | join(", ") }})
        values {{ dbt_inherit.audit_values(batch, table.types.values() | list, dialect) }}
      {% endcall %}
    {% endfor %}
  {% endfor %}

  {% set table, batches = write["delete"] %}
  {% for batch in batches %}
    {% call statement("dbt_inherit_audit") %}
      delete from {{ dbt_inherit.audit_relation(table.name) }}
      where invocation_id <> {{ dialect.literal(write["invocation_id"]) }}
        and column_key in ({% for key in batch %}{{ dialect.literal(key) }}{{ ", " if not loop.last }}{% endfor %})
    {% endcall %}
  {% endfor %}
  {% do adapter.commit() %}
{% endmacro %}

{% macro audit_values(rows, kinds, dialect) %}
  {# Most values repeat, and a macro call is slow. #}
  {% set literals = {"": "null"} %}
  {% set lines = [] %}
  {% for row in rows %}
    {% set values = [] %}
    {% for value in row %}
      {% if value not in literals %}
        {% do literals.update({value: value if value is integer else dialect.literal(value)}) %}
      {% endif %}
      {% do values.append(
        "cast(" ~ literals[value] ~ " as " ~ dialect.types.timestamp ~ ")"
        if kinds[loop.index0] == "timestamp" else literals[value]
      ) %}
    {% endfor %}
    {% do lines.append("(" ~ values | join(", ") ~ ")") %}
  {% endfor %}
  {{ return(lines | join(",\n")) }}
{% endmacro %}
