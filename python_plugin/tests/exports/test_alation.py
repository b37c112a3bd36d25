from support.manifests import PII


def test_tables_and_columns_get_every_field(rows, estate):
    found = rows(estate, "alation", key=["key"])
    assert found["db.main.safe.ssn_key"] == {
        "key": "db.main.safe.ssn_key",
        "dbt Sensitivity": "PII",
        "dbt Classifications": "PII",
        "dbt PII Type": "None",
        "dbt Compliance Tags": "None",
        "dbt Transformation": "hashed",
        "dbt Inherited From": "raw.people.ssn",
        "dbt Lineage": "complete",
    }
    assert found["db.main.safe"]["dbt Sensitivity"] == "PII"
    assert found["db.main.safe.id"]["dbt Sensitivity"] == "None"


def test_a_period_is_quoted_and_html_stays_text(export, estate):
    estate.source("t", entry={"schema": "a.b"}, x={**PII, "pii_type": "<b>"})
    assert '"""a.b"".t.x",PII,PII,&lt;b&gt;,' in export(estate, "alation", "schema")


def test_keys_that_would_collide_are_refused(run_export, estate):
    estate.source("other", entry={"database": "eu", "identifier": "people"}, id=None)
    outcome = run_export(estate, "alation", "schema")
    assert outcome.code == 2
    assert "db.raw.people and eu.raw.people would share one key" in outcome.output


def test_an_unseen_model_is_left_out(export, estate):
    before = export(estate, "alation")
    assert export(estate.model("later", None, parents=["people"], x=PII), "alation") == before
