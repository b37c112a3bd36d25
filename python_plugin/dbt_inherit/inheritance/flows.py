"""Which declarations reach each column, and by which paths."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dbt_inherit.inheritance.graph import ColumnGraph
from dbt_inherit.inheritance.solver import Solver
from dbt_inherit.model.rows import OldRows, RowSource, Version
from dbt_inherit.model.shape import ColumnRef
from dbt_inherit.model.transformation import (
    COPY,
    PROTECTIVE,
    RAW,
    Paths,
    Transformation,
    net,
    settle,
    step,
    then,
)
from dbt_inherit.policy.labels import CARRYING, Label

_VOUCHING = CARRYING - {Transformation.UNKNOWN}


class Flow(NamedTuple):
    origins: Mapping[ColumnRef, Paths]
    # Every input has a label. Risk needs one input, but Public and Internal need this.
    covered: bool = False


EMPTY = Flow({})
_ABSENT = frozenset({step(Transformation.ORDERING)})


def surviving(labels: Iterable[Label], paths: Paths) -> list[Label]:
    kinds = {path.transformation for path in paths}
    return [label for label in labels if not label.survives.isdisjoint(kinds)]


class Flows:
    def __init__(self, graph: ColumnGraph, old_rows: OldRows) -> None:
        self.graph = graph
        self._old_rows = old_rows
        self._versions: dict[str, Version] = {}
        # What today's SQL alone gives, for the columns where old rows add to it.
        self._by_sql: dict[ColumnRef, Flow] = {}
        self.of: Solver[RowSource, Flow] = Solver(self._needs, self._compute, EMPTY)

    def added_by_old_rows(self, ref: ColumnRef) -> dict[ColumnRef, Transformation]:
        """The origins that stored rows hold with less protection than today's SQL gives."""
        flow = self.of(ref)
        today = self._by_sql.get(ref, flow).origins
        return {
            origin: net(paths)
            for origin, paths in (flow.origins.items() if ref in self._by_sql else ())
            if origin != ref and (origin not in today or net(today[origin]) is not net(paths))
        }

    def exposed_by_old_rows(self, ref: ColumnRef) -> dict[ColumnRef, Transformation]:
        """Those that matter: a sensitive origin, which today's SQL protects or leaves out."""
        return {
            origin: kind
            for origin, kind in self.added_by_old_rows(ref).items()
            if any(each.sensitive and kind in each.survives for each in self._labels(origin))
            and net(self._by_sql[ref].origins.get(origin, _ABSENT)) not in RAW
        }

    def _labels(self, origin: ColumnRef) -> list[Label]:
        return self.graph.declaration(origin).labels

    def sensitive_labels(self, ref: ColumnRef) -> dict[Label, list[ColumnRef]]:
        """Each sensitive label that the column has, with its origins."""
        found: dict[Label, list[ColumnRef]] = {}
        for origin, paths in self.of(ref).origins.items():
            for label in surviving(self._labels(origin), paths):
                if label.sensitive:
                    found.setdefault(label, []).append(origin)
        return found

    def _version(self, version_id: str) -> Version:
        if version_id not in self._versions:
            ref, inputs = self._old_rows.version(version_id)
            self._versions[version_id] = Version(
                self.graph.today(ref),
                tuple(
                    (each if isinstance(each, str) else self.graph.today(each), paths)
                    for each, paths in inputs
                ),
            )
        return self._versions[version_id]

    def _held(self, ref: ColumnRef) -> tuple[str, ...]:
        held = self._old_rows.held(ref.node)
        if not held or ref.column in held:
            return held.get(ref.column, ())
        # The entry in YAML, and so the spelling, may be newer than the rows.
        return next((ids for name, ids in held.items() if name.lower() == ref.column.lower()), ())

    def _needs(self, key: RowSource) -> Iterable[RowSource]:
        if isinstance(key, str):
            return [source for source, _ in self._version(key).inputs]
        return (*self.graph.edges(key), *self._held(key))

    def _compute(self, key: RowSource) -> Flow:
        values = self.of.values
        if isinstance(key, str):
            ref, sources = self._version(key)
            inputs = [
                (self._version(each).ref if isinstance(each, str) else each, values[each], paths)
                for each, paths in sources
            ]
            return self._declare(ref, self._combine(ref, inputs))
        inputs = [
            (source, values[source], paths) for source, paths in self.graph.edges(key).items()
        ]
        flow = by_sql = self._declare(key, self._combine(key, inputs))
        for version_id in self._held(key):
            flow = _with_old_rows(flow, values[version_id])
        if flow != by_sql:
            self._by_sql[key] = by_sql
        return flow

    def _combine(self, ref: ColumnRef, inputs: list[tuple[ColumnRef, Flow, Paths]]) -> Flow:
        inputs = [each for each in inputs if net(each[2]) is not Transformation.ORDERING]
        if not inputs:
            return EMPTY
        if len(inputs) == 1 and inputs[0][2] == COPY:
            return inputs[0][1]
        origins: dict[ColumnRef, Paths] = {}
        for source, flow, steps in inputs:
            for origin, paths in flow.origins.items():
                longer = paths if steps == COPY else _extend(paths, steps, source, ref)
                origins[origin] = origins[origin] | longer if origin in origins else longer
        if not origins:
            return EMPTY
        limit = self.graph.policy.tracing.mask_length
        return Flow(
            {origin: settle(paths, limit) for origin, paths in origins.items()},
            all(flow.covered and net(steps) in _VOUCHING for _, flow, steps in inputs),
        )

    def _declare(self, ref: ColumnRef, flow: Flow) -> Flow:
        declaration = self.graph.declaration(ref)
        if not declaration.is_origin:
            return flow
        # To label a column that is made of hashes alone does not make it raw again.
        inherited = frozenset(path for paths in flow.origins.values() for path in paths)
        protected = flow.covered and net(inherited) in PROTECTIVE
        own = frozenset(path for path in inherited if path.transformation in PROTECTIVE)
        return Flow(
            {**flow.origins, ref: own if protected else COPY},
            flow.covered or bool(declaration.claims),
        )


def _with_old_rows(flow: Flow, old: Flow) -> Flow:
    if old == flow:
        return flow
    origins = dict(flow.origins)
    for origin, paths in old.origins.items():
        today = origins.get(origin, frozenset())
        # One row holds one mask, so an old mask and a new one do not add up.
        if any(path.piece for path in today):
            paths = frozenset(path for path in paths if not path.piece)
        origins[origin] = today | paths
    return Flow(origins, flow.covered and old.covered)


def _extend(paths: Paths, steps: Paths, source: ColumnRef, target: ColumnRef) -> Paths:
    via = f"{source.node}.{source.column}>{target.node}"
    longer = (then(path, each, via) for path in paths for each in steps)
    return frozenset(path for path in longer if path.transformation is not Transformation.ORDERING)
