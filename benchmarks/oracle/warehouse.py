"""Runs a query on DuckDB, with any of the input columns changed."""

from collections.abc import Set

import duckdb

from benchmarks.oracle.data import INPUT_SCHEMA, LOOKUP, all_markers, cells

# Each output column's values, printed and sorted.
Result = dict[str, list[str]]
_MAX_ROWS = 2000


class Rejected(Exception):
    """DuckDB would not run the query, or it makes too many rows."""


class Warehouse:
    def __init__(self) -> None:
        self._connect()

    def _connect(self) -> None:
        # With no folder to spill to, a query that outgrows its memory is rejected.
        self._connection = duckdb.connect(
            config={"threads": 1, "memory_limit": "500MB", "temp_directory": ""}
        )
        self._connection.execute("set lambda_syntax = 'enable_single_arrow'")
        # On five rows the optimizer costs more than it saves.
        self._connection.execute("pragma disable_optimizer")
        self._connection.execute(
            f"create table {LOOKUP} as select unnest(?) as word", [all_markers()]
        )
        self._schemas: set[str] = set()

    def run(self, sql: str, changed: Set[str] = frozenset()) -> Result:
        path = ",".join(self._schema_for(table, changed) for table in INPUT_SCHEMA)
        self._connection.execute(f"set search_path = '{path},main'")
        try:
            # As a subquery, columns of one name are told apart as they would be in a table.
            cursor = self._connection.execute(f"select * from ({sql}) limit {_MAX_ROWS}")
            names, rows = [column[0] for column in cursor.description], cursor.fetchall()
        except duckdb.Error as error:
            if isinstance(error, (duckdb.InternalException, duckdb.FatalException)):
                self._connect()
            raise Rejected(str(error).partition("\n")[0]) from None
        if len(rows) == _MAX_ROWS:
            raise Rejected("The result is too long.")
        return {name: sorted(repr(row[at]) for row in rows) for at, name in enumerate(names)}

    def _schema_for(self, table: str, changed: Set[str]) -> str:
        """Each version of a table has a schema of its own, so a change is only a search path."""
        flags = {name: f"{table}.{name}" in changed for name in INPUT_SCHEMA[table]}
        schema = f"{table}_{''.join(str(int(flag)) for flag in flags.values())}"
        if schema not in self._schemas:
            listed = ", ".join(f"{name} {type}" for name, type in INPUT_SCHEMA[table].items())
            columns = [cells(f"{table}.{name}", flag) for name, flag in flags.items()]
            rows = ", ".join(f"({', '.join(row)})" for row in zip(*columns, strict=True))
            self._connection.execute(
                f"create schema {schema}; create table {schema}.{table} ({listed});"
                f"insert into {schema}.{table} values {rows}"
            )
            self._schemas.add(schema)
        return schema
