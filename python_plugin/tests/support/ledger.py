"""A small project with one relation of each kind that keeps, or does not keep, its rows."""

from support.projects import DbtProject

LABEL = "{sensitivity: PII}"
FILES = {
    "models/sources.yml": f"""
        sources:
          - name: raw
            tables:
              - name: accounts
                columns: [{{name: iban, config: {{meta: {LABEL}}}}}]
        seeds:
          - name: staff
            columns: [{{name: badge, config: {{meta: {LABEL}}}}}]
    """,
    "macros/protect.sql": "{% macro protect(x) %}{{ x }}{% endmacro %}",
    "seeds/staff.csv": "badge\na\n",
    "models/stg.sql": "select id, {{ protect('iban') }} as iban, at_time "
    "from {{ source('raw', 'accounts') }}",
    "models/tbl.sql": "{{ config(materialized='table', persist_docs={'columns': true}) }}"
    "select id, iban from {{ ref('stg') }}",
    "models/inlined.sql": "{{ config(materialized='ephemeral') }} select * from {{ ref('stg') }}",
    "models/inc.sql": "{{ config(materialized='incremental') }} select id, iban as number "
    "from {{ ref('inlined') }}"
    "{% if is_incremental() %} where id > (select max(id) from {{ this }}){% endif %}",
    "models/reader.sql": "select * from {{ ref('inc') }}",
    "models/child.sql": "{{ config(materialized='table') }} select * from {{ ref('tbl') }}",
    "models/apart.sql": "select {{ var('pick', 'badge') }} as v from {{ ref('staff') }}",
    "snapshots/snap.sql": """{% snapshot snap %}
        {{ config(unique_key='id', strategy='timestamp', updated_at='at_time') }}
        select * from {{ ref('stg') }}
    {% endsnapshot %}""",
}
SETUP = """create schema raw; create table raw.accounts as
    select 1 as id, 'XX00' as iban, timestamp '2024-01-01' as at_time"""
OUTPUTS = """
    shop:
      target: dev
      outputs:
        dev: {type: duckdb, path: shop.duckdb, threads: 2}
        ci: {type: duckdb, path: shop.duckdb, threads: 2, schema: ci}
"""


def built_ledger(root):
    project = DbtProject.create(root, {**FILES, "profiles.yml": OUTPUTS}, SETUP)
    project.dbt("build")
    return project


def hash_upstream(project):
    project.edit("macros/protect.sql", "{{ x }}", "md5({{ x }})")


def applied(project, *columns):
    return [project.meta(column).get("transformation_applied") for column in columns]


def tags(project):
    """The meta of every column that has some, by node, as the manifest shows it."""
    nodes = project.artifact("manifest")["nodes"].values()
    found = {
        node["name"]: {name: each["meta"] for name, each in node["columns"].items() if each["meta"]}
        for node in nodes
    }
    return {name: columns for name, columns in found.items() if columns}
