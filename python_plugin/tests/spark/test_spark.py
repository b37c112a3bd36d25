"""The product on a distributed engine."""

import json

import pytest

from spark.shop import HOSTILE, LONG

SSN = "[PII; from raw.people.ssn]"
AUDIT_TABLES = {"dbt_inherit_audit", "dbt_inherit_columns"}


def writes(shop):
    return [each for each in shop.statements if "change column" in each]


def test_a_plain_build_warns_of_nothing(shop):
    assert "Traced 8 of 8 models: 8 complete" in shop.first_build.output
    assert "No findings" in shop.first_build.output
    assert "Could not" not in shop.first_build.output


@pytest.mark.parametrize(
    ("column", "origin", "transformation"),
    [
        ("stg_people.ssn", "people.ssn", "identity"),
        ("stg_payments.card_number", "Payments.card_number", "identity"),
        ("contacts.reach", "people.phones", "derived"),
        ("contacts.line", "people.address", "derived"),
        ("contacts.pair", "people.ssn", "derived"),
        ("protected.box_value", "people.ssn", "derived"),
        ("protected.shouted", "people.phones", "derived"),
        ("protected.token", "people.email", "hashed"),
        ("protected.starred", "people.ssn", "masked"),
        ("protected.tail", "Payments.card_number", "masked"),
        ("shared.address", "people.address", "hashed"),
    ],
)
def test_the_manifest_has_what_is_inherited(shop, column, origin, transformation):
    meta = shop.meta(column)
    assert meta["inherited_from"] == [f"raw.{origin}"]
    assert meta["transformation_applied"] == transformation


@pytest.mark.parametrize(
    ("model", "clean"),
    [
        ("stg_people", {"id", "traits", "region"}),
        ("contacts", {"id", "place", "trait", "region"}),
        ("protected", {"box_key", "place", "amount"}),
    ],
)
def test_other_columns_stay_clean(shop, model, clean):
    columns = shop.result(model)["columns"]
    assert list(columns) == shop.spark.table(f"shop.{model}").columns
    assert {
        name for name in columns if not shop.meta(f"{model}.{name}").get("sensitivity")
    } == clean


def test_comments_of_tables_and_seeds(shop):
    assert shop.comments("shop.contacts") == {
        "reach": "[PII, derived; from raw.people.phones]",
        "line": "[PII, derived; from raw.people.address]",
        "pair": "[PII, derived; from raw.people.ssn]",
    }
    assert shop.comments("shop.staff") == {"badge": "[Confidential; declared here]"}
    odd_names = ["Tax Ref", "a`b", "#1", "a.b", "order"]
    assert shop.comments("shop.odd_names") == dict.fromkeys(odd_names, SSN)


def test_views_and_sources_get_no_comments(shop):
    assert shop.comments("shop.stg_people") == shop.comments("raw.people") == {}


def test_descriptions_stay_text_and_fit_the_metastore(shop):
    assert len(LONG) > 256
    assert shop.comments("shop.described") == {
        "hostile": f"{HOSTILE} {SSN}",
        "long": SSN,
        "numeric": f"007 {SSN}",
    }
    assert shop.sql("select count(*) from raw.people") == [(8,)]


def test_an_incremental_model_keeps_its_comments(shop):
    marker = "[PII; from raw.people.email]"
    shop.sql("alter table shop.history change column contact comment 'Typed by hand'")
    shop.dbt("run", "--select", "history")
    assert len(writes(shop)) == 1
    assert shop.comments("shop.history") == {"contact": f"Typed by hand {marker}"}
    shop.dbt("run", "--select", "history")
    assert writes(shop) == []


def test_old_rows_keep_their_label(shop):
    shop.dbt("run", "--select", "history", vars={"stored": "region"})
    assert ("stale-rows", "history", "contact") in shop.findings()
    assert shop.meta("history.contact")["sensitivity"] == "PII"
    shop.dbt("run", "--select", "history", "--full-refresh", vars={"stored": "region"})
    assert (shop.findings(), shop.comments("shop.history")) == ([], {})
    shop.dbt("run", "--select", "history", "--full-refresh")


def test_operations(shop):
    shop.dbt("run-operation", "dbt_inherit.sync_comments")
    assert writes(shop) == []
    before = shop.comments("shop.described")
    shop.dbt("run-operation", "dbt_inherit.clear_comments")
    assert shop.comments("shop.described") == {"hostile": HOSTILE, "numeric": "007"}
    shop.dbt("run-operation", "dbt_inherit.sync_comments")
    assert shop.comments("shop.described") == before


def test_docs(shop):
    shop.dbt("docs", "generate")
    assert shop.node("stg_people")["columns"]["ssn"]["description"] == SSN
    assert shop.cli("check").code == 0


def test_select_masked(shop):
    ((hashed, expected),) = shop.sql(
        "select ssn, sha2('123-45-6001', 256) from shop.shared where id = 1"
    )
    assert hashed == expected


def test_there_is_no_audit_without_delta(shop):
    tables = {row[1] for row in shop.sql("show tables in shop")}
    assert "history" in tables
    assert not tables & AUDIT_TABLES


def test_audit_rows_are_written_and_read_back(shop):
    """In Parquet, as Delta needs jars. So this cannot show the `delete` that follows a change."""
    dialect = 'dbt_inherit.audit_dialect_of("string", options="using parquet")'
    macro = f"{{% macro spark__audit_dialect() %}}{{{{ return({dialect}) }}}}{{% endmacro %}}"
    shop.write({"macros/audit.sql": macro})
    outputs = [shop.dbt("run", "--select", "history").output for _ in range(2)]
    rows = shop.sql("select node_name, column_name, labels_after from shop.dbt_inherit_audit")
    (shop.root / "macros/audit.sql").unlink()
    for table in AUDIT_TABLES:
        shop.sql(f"drop table shop.{table}")
    assert "Could not" not in "".join(outputs)
    assert rows == [("history", "contact", "PII")]


def test_verify_finds_what_was_copied_behind_our_back(shop):
    assert shop.cli("verify", "--select", "protected").code == 0
    shop.sql("alter table shop.history add column note string")
    shop.sql("insert into shop.history select id, null, concat('ref ', ssn) from raw.people")
    shop.sql("alter table raw.Payments add column memo string")
    shop.sql("insert into raw.Payments select 9, 9, null, 9, 'paid by 5555 5555 5555 4444'")
    outcome = shop.cli(
        "verify", "--select", "history", "--select", "source:raw", "--format", "json"
    )
    shop.dbt("run", "--select", "history", "--full-refresh")
    found = json.loads(outcome.output)
    assert (outcome.code, found["unread"]) == (1, [])
    leaks = [(each["name"], each["origin"], each["values"]) for each in found["leaks"]]
    assert leaks == [("history.note", "raw.people.ssn", 8)]
    unlabelled = [(each["name"], each["pattern"]) for each in found["unlabelled"]]
    assert unlabelled == [("raw.Payments.memo", "card")]


def test_the_gate_fails_until_the_column_is_tagged(shop):
    enforce = {"dbt_inherit_enforce": True}
    sources = "sources: [{name: crm, schema: raw, tables: [{name: leads, columns: [%s]}]}]"
    shop.sql("create table raw.leads using parquet as select 1 as id, 'x' as passport_number")
    shop.write(
        {
            "models/leads.yml": sources % "",
            "models/stg_leads.sql": "select * from {{ source('crm', 'leads') }}",
        }
    )
    shop.dbt("build", "--select", "stg_leads", vars=enforce, expect=1)
    assert shop.findings() == [("untagged-sensitive-column", "crm.leads", "passport_number")]
    assert not shop.spark.catalog.tableExists("shop.stg_leads")
    assert shop.cli("check").code == 1

    tagged = "{name: passport_number, config: {meta: {sensitivity: PII}}}"
    shop.write({"models/leads.yml": sources % tagged})
    shop.dbt("build", "--select", "stg_leads", vars=enforce)
    assert shop.meta("stg_leads.passport_number")["sensitivity"] == "PII"
    assert shop.spark.catalog.tableExists("shop.stg_leads")
    assert shop.cli("check").code == 0
