"""The demo bank, after a plain `dbt build`."""

import json

import pytest

from support.projects import run_cli


@pytest.mark.parametrize(
    ("column", "labels", "transformation"),
    [
        ("reg_report.tax_id", ["PII"], "identity"),
        ("reg_report.total_balance", ["Confidential"], "aggregated"),
        ("safe_customers.ssn_hash", ["PII"], "hashed"),
        ("fct_transactions.masked_card", ["PCI"], "masked"),
        ("card_disputes.dispute_reference", ["PII", "PCI"], "derived"),
        ("claims_by_branch.diabetes_claims", ["PHI"], "tallied"),
        ("customer_history.previous_email", ["PII"], "derived"),
        ("branch_contacts.manager_email", ["PII"], "identity"),
        ("branch_stats.email_count", None, "counted"),
        ("dim_customers.seniority_rank", None, None),
    ],
)
def test_manifest(bank, column, labels, transformation):
    meta = bank.meta(column)
    assert meta.get("classifications") == labels
    assert meta.get("transformation_applied") == transformation


def test_comments(bank):
    assert bank.comments("reg_report")["tax_id"].endswith("[PII; from core.customers.ssn]")
    assert bank.comments("stg_customers")["ssn"].endswith("[PII; from core.customers.ssn]")
    assert bank.comments("customers") == bank.comments("daily_spend") == {}


def test_every_real_column_is_listed_and_no_other(bank):
    for node_id, node in bank.artifact("dbt_inherit")["nodes"].items():
        if node["relation"]:
            real = bank.sql("describe {schema}.{identifier}".format(**node["relation"]))
            assert list(node["columns"]) == [row[0] for row in real], node_id


def test_summary(bank):
    lines = [line for line in bank.first_build.output.splitlines() if "dbt-inherit:" in line]
    assert len(lines) == 3
    assert "Traced 26 of 26 models: 26 complete" in lines[1]


def test_every_entrance_gives_the_same_answer(bank):
    written = bank.artifact("dbt_inherit")
    assert json.loads(bank.cli("export", "--format", "json").output) == written
    assert bank.cli("check").code == 0
    alone = json.loads(run_cli("export", "--manifest", bank.root / "target/manifest.json").output)
    assert tags(alone) == tags(written)


def tags(document):
    return {
        (node_id, name): column["meta"]
        for node_id, node in document["nodes"].items()
        for name, column in node["columns"].items()
        if column["meta"]
    }


def test_second_build_ends_the_same(bank, tmp_path):
    project = bank.copy(tmp_path)
    query = "select table_name, column_name, comment from duckdb_columns() order by all"
    project.dbt("build")
    assert tags(project.artifact("dbt_inherit")) == tags(bank.artifact("dbt_inherit"))
    assert project.sql(query) == bank.sql(query)


@pytest.mark.parametrize("command", ["compile", "docs generate"])
def test_clean_target(bank, tmp_path, command):
    project = bank.copy(tmp_path)
    project.clean()
    project.dbt(*command.split())
    assert tags(project.artifact("dbt_inherit")) == tags(bank.artifact("dbt_inherit"))
    assert project.meta("reg_report.tax_id") == bank.meta("reg_report.tax_id")
