"""The public `trace`."""

import pytest

from dbt_inherit import Column, Edge, Transformation, trace

IDENTITY, UNKNOWN = Transformation.IDENTITY, Transformation.UNKNOWN


def test_the_longest_schema_key_that_ends_the_name_is_the_table():
    schema = {"people": {"a": "text"}, "CRM.people": {"b": "text"}}

    assert trace("select * from db.crm.people", schema) == [
        Column("b", (Edge("CRM.people", "b", IDENTITY),))
    ]
    assert trace("select * from db.hr.people", schema) == [
        Column("a", (Edge("people", "a", IDENTITY),))
    ]


def test_a_star_over_an_unlisted_table_is_a_star_column():
    assert trace("select * from crm.people") == [Column("*", (Edge("crm.people", "*", IDENTITY),))]


def test_untraceable_sql_is_unknown_from_everything():
    assert trace("select (", {"t": {"a": "int"}}) == [Column("*", (Edge("t", "a", UNKNOWN),))]
    assert trace("select (") == [Column("*", (Edge("*", "*", UNKNOWN),))]


def test_an_unknown_dialect_is_an_error():
    with pytest.raises(ValueError, match="snowflak"):
        trace("select 1", dialect="snowflak")
