"""What `dbt_inherit_native_tags` sends to each warehouse."""

from types import SimpleNamespace

import pytest

from support.macros import StandIn


def labelled(*labels, **entry):
    return {"meta": {"classifications": list(labels)}, **entry}


def update(dbt, columns, kind="table", is_known=True):
    table = {
        "node": {"columns": columns},
        "relation": dbt.relation(),
        "kind": kind,
        "comments": dict.fromkeys(columns, ""),
        "is_known": is_known,
    }
    assert dbt.macros.update_native_tags([table]) == []


def stand_in(warehouse, mapping, existing=(), **methods):
    return StandIn(warehouse, [existing], {"dbt_inherit_native_tags": mapping}, **methods)


def test_nothing_is_read_or_written_unasked():
    dbt = stand_in("snowflake", None)
    update(dbt, {"ssn": labelled("PII")})
    assert dbt.statements == []


def test_snowflake():
    existing = [
        (column, "GOV", "TAGS", "CLASS", value)
        for column, value in [("RIGHT", "PII"), ("STALE", "PII"), ("THEIRS", "x"), ("CARD", "PII")]
    ]
    dbt = stand_in("snowflake", {"PII": "gov.tags.class", "PCI": "gov.tags.class=it's"}, existing)
    pii = labelled("PII")
    update(
        dbt, {"RIGHT": pii, "STALE": {}, "THEIRS": pii, "CARD": labelled("PII", "PCI"), "N": pii}
    )
    tag = '"GOV"."TAGS"."CLASS"'
    assert "tag_references_all_columns" in dbt.statements[0]
    assert dbt.statements[1:] == [
        f"""alter table db.marts.people alter column "CARD" set tag {tag} = 'it\\'s', """
        f"""column "N" set tag {tag} = 'PII'""",
        f'alter table db.marts.people alter column "STALE" unset tag {tag}',
    ]


def test_databricks():
    existing = [("stale", "pii", "yes"), ("stale", "owner", "me"), ("typed", "pii", "yes")]
    dbt = stand_in("databricks", {"pii": "pii=yes", "PHI": "health"}, existing)
    typed = {"databricks_tags": {"pii": "yes"}}
    update(dbt, {"dx": labelled("PII", "PHI"), "stale": {}, "typed": typed}, kind="view")
    alter = "alter table `db`.`marts`.`people` alter column"
    assert dbt.statements[1:] == [
        f"{alter} `dx` set tags ('pii' = 'yes', 'health' = 'PHI')",
        f"{alter} `stale` unset tags ('pii')",
    ]


@pytest.mark.parametrize(
    ("column", "is_known"), [({}, False), ({"meta": {"Contains_PII": "yes"}}, True)]
)
def test_tag_stays_where_the_labels_are_not_known(column, is_known):
    dbt = stand_in("databricks", {"PII": "class"}, [("ssn", "class", "PII")])
    update(dbt, {"ssn": column}, is_known=is_known)
    assert dbt.statements[1:] == []


def test_bigquery_sets_the_highest_mapped_label_and_spares_other_tags():
    existing = {"both": "tags/1", "theirs": "tags/9", "stale": "tags/1", "kept": "tags/9"}
    pii = labelled("PII")
    columns = {"both": labelled("PII", "PCI", "Restricted"), "theirs": pii, "stale": {}}
    columns |= {"kept": {}, "struct": pii}
    schema = [
        SimpleNamespace(
            name=name,
            description="Theirs",
            policy_tags=SimpleNamespace(names=[existing[name]]) if name in existing else None,
            field_type="RECORD" if name == "struct" else "STRING",
        )
        for name in columns
    ]
    calls = []
    dbt = stand_in(
        "bigquery",
        {"PCI": "tags/2", "PII": "tags/1"},
        get_bq_table=lambda _: SimpleNamespace(schema=schema),
        update_columns=lambda _, columns: calls.append(columns),
    )
    update(dbt, columns, kind="view")
    update(dbt, columns)
    (sent,) = calls
    assert {name: (each["description"], each["policy_tags"]) for name, each in sent.items()} == {
        "both": ("Theirs", ["tags/2"]),
        "stale": ("Theirs", []),
    }
    assert "struct, which takes no policy tag" in dbt.logged[0]


@pytest.mark.parametrize("mapping", [True, ["PII"], {"PII": {"tag": "a"}}, {"PII": "class"}])
def test_malformed_mapping_is_explained(mapping):
    with pytest.raises(ValueError, match="`dbt_inherit_native_tags` takes"):
        update(stand_in("snowflake", mapping), {})
