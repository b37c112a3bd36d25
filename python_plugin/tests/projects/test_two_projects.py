"""Two real dbt projects in one warehouse."""

from support.projects import DbtProject

SOURCES = """
    sources:
      - name: core
        config: {meta: {owner: Privacy}}
        tables:
          - name: people
            columns: [{name: code, config: {meta: {%s}}}]
"""


def test_a_label_is_added_protected_and_removed_upstream(tmp_path):
    bank = DbtProject.create(
        tmp_path / "bank",
        {
            "models/sources.yml": SOURCES % "",
            "models/dim.sql": "select id, code from {{ source('core', 'people') }}",
        },
        "create schema core; create table core.people as select 1 as id, 'x' as code",
        name="bank",
    )
    risk = DbtProject.create(
        tmp_path / "risk",
        {
            "dbt_inherit.yml": "version: 1\nprojects: [../bank/target/dbt_inherit.json]",
            "models/sources.yml": "sources: [{name: bank, schema: main, tables: [{name: dim}]}]",
            "models/latest.sql": "select * from {{ source('bank', 'dim') }}",
            "models/history.sql": """
                {{ config(materialized='incremental') }}
                select * from {{ source('bank', 'dim') }}""",
        },
        name="risk",
        output={"type": "duckdb", "path": "../bank/bank.duckdb", "schema": "risk"},
    )
    missing = risk.dbt("build", vars={"dbt_inherit_enforce": True}, expect=1)
    assert "there is no" in missing.output

    bank.write({"models/sources.yml": SOURCES % "sensitivity: PII"})
    bank.dbt("build")
    risk.dbt("build")
    assert risk.meta("latest.code")["inherited_from"] == ["core.people.code"]
    assert risk.node("latest")["meta"]["stakeholders"] == ["Privacy"]
    assert bank.comments("history") == {"code": "[PII; from core.people.code]"}

    bank.edit("models/dim.sql", "code from", "md5(code) as code from")
    bank.dbt("build")
    risk.dbt("build")
    assert risk.meta("latest.code")["transformation_applied"] == "hashed"
    assert risk.meta("history.code")["transformation_applied"] == "identity"
    assert risk.findings() == [("stale-rows", "history", "code")]

    bank.write({"models/sources.yml": SOURCES % ""})
    bank.dbt("compile")
    risk.dbt("build")
    assert risk.meta("latest.code") == risk.meta("history.code") == {}
    assert bank.comments("history") == bank.comments("latest") == {}
