"""Which declarations reach each column, and by which paths."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dbt_inherit.inheritance.graph import ColumnGraph
from dbt_inherit.inheritance.solver import Solver
from dbt_inherit.model.shape import ColumnRef
from dbt_inherit.model.transformation import (
    COPY,
    PROTECTIVE,
    Paths,
    Transformation,
    net,
    settle,
    then,
)
from dbt_inherit.policy.labels import CARRYING, Label

_VOUCHING = CARRYING - {Transformation.UNKNOWN}


class Flow(NamedTuple):
    origins: Mapping[ColumnRef, Paths]
    # Every input has a label. Risk needs one input, but Public and Internal need this.
    covered: bool = False


EMPTY = Flow({})


def surviving(labels: Iterable[Label], paths: Paths) -> list[Label]:
    kinds = {path.transformation for path in paths}
    return [label for label in labels if not label.survives.isdisjoint(kinds)]


class Flows:
    def __init__(self, graph: ColumnGraph) -> None:
        self.graph = graph
        self.of: Solver[ColumnRef, Flow] = Solver(graph.edges, self._compute, EMPTY)

    def sensitive_labels(self, ref: ColumnRef) -> dict[Label, list[ColumnRef]]:
        """Each sensitive label that the column has, with its origins."""
        found: dict[Label, list[ColumnRef]] = {}
        for origin, paths in self.of(ref).origins.items():
            for label in surviving(self.graph.declaration(origin).labels, paths):
                if label.sensitive:
                    found.setdefault(label, []).append(origin)
        return found

    def _compute(self, ref: ColumnRef) -> Flow:
        values = self.of.values
        edges = self.graph.edges(ref)
        inputs = [(source, values[source], paths) for source, paths in edges.items()]
        return self._declare(ref, self._combine(ref, inputs))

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


def _extend(paths: Paths, steps: Paths, source: ColumnRef, target: ColumnRef) -> Paths:
    via = f"{source.node}.{source.column}>{target.node}"
    longer = (then(path, step, via) for path in paths for step in steps)
    return frozenset(path for path in longer if path.transformation is not Transformation.ORDERING)
