"""The warehouses that we cannot run: their queries must at least parse in their dialect."""

import pytest
import sqlglot

from support.macros import StandIn


@pytest.mark.parametrize("warehouse", ["snowflake", "bigquery", "redshift", "databricks"])
def test_queries_parse_and_are_bounded(warehouse):
    stand_in = StandIn(warehouse)
    tables = [{"relation": stand_in.relation(), "columns": ["a", "it's"]}]
    for query, limits in (
        (stand_in.macros.verify_overlap_query(tables, tables, 10, 99), ["LIMIT 10", "LIMIT 99"]),
        (stand_in.macros.verify_patterns_query(tables, 10), ["LIMIT 10"]),
        (stand_in.macros.verify_probe_query(tables[0], 10), ["LIMIT 10"]),
    ):
        tree = sqlglot.parse_one(query, dialect=warehouse)
        assert sorted(each.sql() for each in tree.find_all(sqlglot.exp.Limit)) == limits
