"""Times tracing against sqlglot's bare parse of the same SQL."""

import gc
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from sqlglot.errors import SqlglotError

from benchmarks.artifacts import Json
from dbt_inherit.artifacts.catalog import read_catalog
from dbt_inherit.artifacts.manifest import read_compiled, read_project, table_entries
from dbt_inherit.engine.relations import RelationIndex
from dbt_inherit.lineage.dialects import rules_for
from dbt_inherit.lineage.parsing import quiet_sqlglot
from dbt_inherit.lineage.query import trace_query
from dbt_inherit.model.lineage import Table

_Job = Callable[[], object]


class Timing(NamedTuple):
    queries: int
    characters: int
    parse: float
    trace: float  # its own parse included


def time_tracing(manifest: Json, catalog: Json, repeats: int) -> Timing:
    project, entries = read_project(manifest), table_entries(manifest)
    index, dialect = RelationIndex(project), rules_for(project.dialect).dialect
    tables = {key: Table(key, known.columns) for key, known in read_catalog(catalog).items()}
    parses: list[_Job] = []
    traces: list[_Job] = []
    characters = 0
    with quiet_sqlglot():
        for node in project.nodes.values():
            compiled = read_compiled(entries[node.id], entries)
            if compiled is None or node.language != "sql":
                continue
            with suppress(SqlglotError):  # SQL that does not parse has no time to compare with
                dialect.parse(compiled.sql)
                find = partial(
                    _find, partial(index.find, declared=index.declared(node, compiled)), tables
                )
                parses.append(partial(dialect.parse, compiled.sql))
                traces.append(partial(trace_query, compiled.sql, find, project.dialect))
                characters += len(compiled.sql)
        # In turns, so that a busy spell of the machine falls on both.
        rounds = [(_seconds(parses), _seconds(traces)) for _ in range(repeats)]
    parse, trace = map(min, zip(*rounds, strict=True))
    return Timing(len(parses), characters, parse, trace)


def _find(
    resolve: Callable[[tuple[str, ...]], Iterable[str]],
    tables: dict[str, Table],
    name: tuple[str, ...],
) -> tuple[Table, ...]:
    return tuple(tables.get(key) or Table(key, open=True) for key in resolve(name))


def _seconds(jobs: list[_Job]) -> float:
    gc.collect()
    start = time.process_time()
    for job in jobs:
        job()
    return time.process_time() - start
