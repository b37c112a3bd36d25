"""Compares what `trace` says of one query with what DuckDB does."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from benchmarks.oracle.data import INPUTS, SCHEMA, characters_shown
from benchmarks.oracle.generator import Case
from benchmarks.oracle.warehouse import Result, Warehouse
from dbt_inherit import Column

Tracer = Callable[[str, Mapping[str, Mapping[str, str]], str], list[Column]]
# For each output column, the transformation from each input column.
Edges = dict[str, dict[str, str]]

# Restated from the docs, so that a fault in the product's own tables cannot hide itself.
_READABLE = ("identity", "derived", "decrypted", "unknown")
_MASK_LENGTH = 6


class Verdict(NamedTuple):
    misses: list[str]
    edges: Edges
    noise: list[str]  # edges from inputs that cannot affect the column
    markers: int  # pairs of an output and an input whose marker showed in it
    changes: int  # pairs of an output and an unlisted input that was changed


def check(case: Case, warehouse: Warehouse, tracer: Tracer) -> Verdict:
    """Raises Rejected if the query does not run."""
    result = warehouse.run(case.sql)
    edges = _edges(tracer(case.sql, SCHEMA, "duckdb"), result)
    shown = {name: characters_shown(values) for name, values in result.items()}
    free = {c for c in INPUTS if c not in case.picks and c.partition(".")[0] in case.sql}
    unlisted = {name: frozenset(free - edges[name].keys()) for name in result}
    misses = [*_marker_misses(shown, edges), *_change_misses(case, warehouse, result, unlisted)]
    noise = [
        f"{name} from {source}"
        for name, reads in case.reads.items()
        for source in edges.get(name, ())
        if source in INPUTS and source not in reads and not _may_be_matched(source, reads, case)
    ]
    markers, changes = sum(map(len, shown.values())), sum(map(len, unlisted.values()))
    return Verdict(misses, edges, noise, markers, changes)


def _may_be_matched(source: str, reads: frozenset[str], case: Case) -> bool:
    """A join key rightly reads the other side's key, which the generator does not follow."""
    return source in case.equated and (not reads or bool(reads & case.equated))


def _edges(traced: list[Column], result: Result) -> Edges:
    """Labels go by name, so a column that the tracer names wrongly has no edges."""
    by_name = {column.name.lower(): column for column in traced}
    if len(traced) == len(result):
        # As in a build, an expression without an alias takes the name that the warehouse chose.
        for name, placed in zip(result, traced, strict=True):
            if "(" in name and "(" in placed.name:
                by_name.setdefault(name.lower(), placed)
    edges: Edges = {}
    for name in result:
        column = by_name.get(name.lower()) or by_name.get("*")
        inputs = column.inputs if column else ()
        edges[name] = {f"{e.table}.{e.column}": e.transformation.value for e in inputs}
    return edges


def _marker_misses(shown: dict[str, dict[str, int]], edges: Edges) -> Iterator[str]:
    for name, counts in shown.items():
        for source, count in counts.items():
            kind = edges[name].get(source)
            # Between paths a condition or a statistic outranks a mask, and is not protected.
            allows_some = kind in ("masked", "conditional", "aggregated")
            if kind not in _READABLE and not (allows_some and count <= _MASK_LENGTH):
                yield f"{name} shows {count} characters of {source}, traced as {kind or 'no input'}"


def _change_misses(
    case: Case, warehouse: Warehouse, result: Result, unlisted: dict[str, frozenset[str]]
) -> Iterator[str]:
    # One run changes all that a column does not list, unless one run for each input is fewer.
    together = {changed for changed in unlisted.values() if changed}
    alone = {frozenset({source}) for changed in together for source in changed}
    runs = alone if len(alone) <= len(together) else together
    for changed in sorted(runs, key=sorted):
        after = warehouse.run(case.sql, changed)
        for name, values in result.items():
            if changed <= unlisted[name] and after.get(name) != values:
                causes = [c for c in changed if warehouse.run(case.sql, {c}).get(name) != values]
                listed = ", ".join(sorted(causes or changed))
                yield f"{name} changes with {listed}, traced as no input"
