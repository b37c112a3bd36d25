"""Large SQL is traced, and SQL past the limits is refused without harm to the process."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from dbt_inherit.lineage.parsing import MAX_CHARACTERS
from dbt_inherit.lineage.query import trace_query


def traced(sql):
    with ThreadPoolExecutor(1) as pool:  # dbt calls the tracer on its worker threads
        return pool.submit(trace_query, sql, lambda _: (), "duckdb").result()


def chain(length, body):
    steps = ", ".join(f"c{n + 1} as ({body.replace('PREVIOUS', f'c{n}')})" for n in range(length))
    return f"with c0 as (select a from t), {steps} select a from c{length}"


NAMES = [f"c{n}" for n in range(5000)]
LARGE = {
    "columns": (f"select {', '.join(NAMES)} from t", 5000),
    "concatenation": (f"select {' || '.join(NAMES)} from t", 5000),
    "conjunction": (f"select {' and '.join(NAMES)} from t", 5000),
    "sum of elements": (f"select {' + '.join(f'{name}[1]' for name in NAMES)} from t", 5000),
    "union": (" union all ".join(f"select a from t{n}" for n in range(2000)), 2000),
    "ctes": (chain(1000, "select lower(a) as a from PREVIOUS"), 1),
    "diamonds": (chain(50, "select left(x.a, 2) || y.a as a from PREVIOUS x, PREVIOUS y"), 1),
    "struct diamonds": (chain(50, "select {'l': a, 'r': a} as a from PREVIOUS"), 1),
}


@pytest.mark.parametrize("shape", LARGE)
def test_large_sql_is_traced(shape):
    sql, edges = LARGE[shape]

    assert sum(len(column.inputs) for column in traced(sql).columns) == edges


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(", ")"),
        ("[", "]"),
        ("not ", ""),
        ("- ", ""),
        ("x -> ", ""),
        ("", "[1]"),
        ("case when a then ", " end"),
        ("(select ", ")"),
        ("summarize ", ""),
        ("any ", ""),
        ("if a then ", " end"),
        ("", "[1].b"),
        ("", ".f()"),
        ("", " ->> f()"),
    ],
)
def test_deep_nesting_is_refused(before, after):
    lineage = traced(f"select f({before * 20_000}a{after * 20_000}) from t")

    assert lineage.failed
    assert "nested" in lineage.gaps[0]


def test_sql_that_makes_the_parser_backtrack_is_refused():
    lineage = traced("select * from t " + "join t " * 60)

    assert lineage.failed
    assert "parser" in lineage.gaps[0]


def test_sql_past_the_size_limit_is_refused():
    assert "longer than" in traced("select 1" + " " * MAX_CHARACTERS).gaps[0]
