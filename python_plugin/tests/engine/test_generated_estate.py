"""The benchmark's generator writes valid SQL, and the engine gives the answers that it predicts."""

import duckdb
import pytest

from benchmarks.answers import mistakes
from benchmarks.artifacts import catalog_of, manifest_of
from benchmarks.estate import generate
from benchmarks.export import time_export
from benchmarks.scale import CAPS
from benchmarks.shapes import SHAPES


def test_seed_decides_the_estate():
    assert generate(12, 6, seed=1) == generate(12, 6, seed=1) != generate(12, 6, seed=2)


@pytest.mark.parametrize("models", [1, 5, 40])
def test_models_run_on_duckdb(models):
    tables = generate(models, 8, seed=3)
    assert sum(bool(table.sql) for table in tables) == models
    with duckdb.connect() as db:
        db.execute("attach ':memory:' as warehouse; use warehouse")
        db.execute("create schema raw; create schema analytics")
        for table in tables:
            row = "select " + ", ".join(f"'1' as {name}" for name in table.column_names)
            db.execute(f"create table {table.relation} as {table.sql or row}")
            assert db.sql(f"from {table.relation}").columns == table.column_names


def test_export_gives_the_known_answers():
    tables = generate(40, 8, seed=3)
    _, export = time_export(manifest_of(tables), catalog_of(tables), repeats=1)
    assert list(mistakes(tables, export)) == []
    table, column = next((t, c) for t in tables for c in t.columns if t.sql and c.origins)
    export["nodes"][table.id]["columns"][column.name]["meta"] = {}
    assert list(mistakes(tables, export)) == [f"{column.name} is labelled None"]


@pytest.mark.parametrize("name", SHAPES)
def test_awkward_shape_gives_the_known_answers_under_caps(name):
    build, size = SHAPES[name]
    tables = build(size)
    _, export = time_export(manifest_of(tables), catalog_of(tables), repeats=1, caps=CAPS)
    assert list(mistakes(tables, export)) == []
