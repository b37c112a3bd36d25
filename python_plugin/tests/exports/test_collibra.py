import json

import pytest

DOMAIN = {"name": "dbt", "community": {"name": "Risk"}}
PART_OF = "00000000-0000-0000-0000-000000007042:TARGET"
SOURCES = "00000000-0000-0000-0000-000000007069:SOURCE"


@pytest.fixture
def commands(export):
    def read(estate):
        found = json.loads(export(estate, "collibra", "Risk/dbt"))
        by_name = {each["identifier"]["name"]: each for each in found}
        assert len(by_name) == len(found)
        return by_name

    return read


def test_a_column_has_attributes_a_table_and_sources(commands, estate):
    column = commands(estate)["db>main>safe>ssn_key(column)"]
    assert (column["resourceType"], column["type"]) == ("Asset", {"name": "Column"})
    assert column["identifier"]["domain"] == DOMAIN
    assert column["attributes"]["dbt Sensitivity"] == [{"value": "PII"}]
    assert column["relations"] == {
        PART_OF: [{"name": "db>main>safe", "domain": DOMAIN}],
        SOURCES: [{"name": "db>raw>people>ssn(column)", "domain": DOMAIN}],
    }


def test_a_clean_column_overwrites_its_old_label_and_inputs(commands, estate):
    found = commands(estate.model("constant", "select 1 as x"))
    column = found["db>main>constant>x(column)"]
    assert column["attributes"]["dbt Sensitivity"] == [{"value": "None"}]
    assert column["relations"][SOURCES] == []
    assert SOURCES not in found["db>raw>people>ssn(column)"]["relations"]


def test_an_unseen_model_keeps_what_collibra_has(commands, estate):
    estate.model("later", None, parents=["people"]).model("child", "select x from later")
    column = commands(estate)["db>main>later>x(column)"]
    assert column["attributes"] == {"dbt Lineage": [{"value": "unseen"}]}
    assert SOURCES not in column["relations"]


def test_every_relation_ends_at_an_asset_of_the_file(commands, estate):
    estate.source("open", inspected=False).model("joined", "select code from other.codes")
    estate.model("py", "def model(): ...", parents=["open"], entry={"language": "python"})
    found = commands(estate.real("py", x="text"))
    lists = (ends for each in found.values() for ends in each.get("relations", {}).values())
    assert {end["name"] for ends in lists for end in ends} <= found.keys()
    assert "attributes" not in found["other>codes>code(column)"]
