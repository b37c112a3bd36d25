"""Every case under cases/: its columns in order, each with its inputs and transformations."""

from pathlib import Path

import duckdb
import pytest
import yaml

from dbt_inherit import trace

FOLDER = Path(__file__).parent / "cases"
SCHEMAS = yaml.safe_load((FOLDER / "schemas.yml").read_text())
CASES = [
    case
    for file in sorted(FOLDER.glob("*.yml"))
    if file.name != "schemas.yml"
    for case in yaml.safe_load(file.read_text())
]
RUNNABLE = [c for c in CASES if c["dialect"] == "duckdb" and "*" not in c["columns"]]
RUNNABLE = [c for c in RUNNABLE if c.get("runs", True)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    columns = trace(case["sql"], SCHEMAS[case["dialect"]], case["dialect"])

    assert [c.name.lower() for c in columns] == [name.lower() for name in case["columns"]]
    for column, expected in zip(columns, case["columns"].values(), strict=True):
        found = {f"{edge.table}.{edge.column}": edge.transformation.value for edge in column.inputs}
        accepted = {
            source: found[source]
            if isinstance(kinds, list) and found.get(source) in kinds
            else kinds
            for source, kinds in expected.items()
        }
        assert found == accepted, column.name
        assert len(found) == len(column.inputs)


@pytest.fixture(scope="module")
def warehouse():
    with duckdb.connect() as connection:
        for table, columns in SCHEMAS["duckdb"].items():
            listed = ", ".join(f"{name} {type}" for name, type in columns.items())
            connection.execute(f"create table {table} ({listed})")
        yield connection


@pytest.mark.parametrize("case", RUNNABLE, ids=lambda case: case["id"])
def test_duckdb_builds_the_same_columns(case, warehouse):
    warehouse.execute(f"create or replace table built as {case['sql']}")

    built = [row[0].lower() for row in warehouse.execute("describe built").fetchall()]
    assert built == [name.lower() for name in case["columns"]]
