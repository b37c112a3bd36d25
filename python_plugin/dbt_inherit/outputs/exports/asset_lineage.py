"""Lineage between things that exist in the warehouse."""

from dbt_inherit.inheritance.graph import ColumnGraph, Edges
from dbt_inherit.model.lineage import EVERY_COLUMN
from dbt_inherit.model.project import Node
from dbt_inherit.model.shape import ColumnRef
from dbt_inherit.model.transformation import settle, then


class AssetLineage:
    def __init__(self, graph: ColumnGraph) -> None:
        self._graph = graph
        self._nodes = graph.project.nodes
        self._inputs: dict[ColumnRef, Edges] = {}

    def inputs(self, ref: ColumnRef) -> Edges:
        """Reads through ephemeral models and stars.

        Whole paths are joined, not their net transformations: two masks of one value can add up
        to no mask, and an unrecognised function can undo an encryption.
        """
        if ref in self._inputs:
            return self._inputs[ref]
        self._inputs[ref] = {}  # lineage stated by hand can make a cycle
        found: Edges = {}
        for source, paths in self._graph.edges(ref).items():
            if source in self._graph.project.upstream_origins:
                continue  # that project's own export has the lineage up to this table
            reached = {source: paths}
            if self._is_passed_through(source):
                via = self._graph.name(source)
                reached = {
                    earlier: frozenset(then(a, b, via) for a in before for b in paths)
                    for earlier, before in self.inputs(source).items()
                }
            for each, joined in reached.items():
                found[each] = found.get(each, frozenset()) | joined
        length = self._graph.policy.tracing.mask_length
        self._inputs[ref] = {source: settle(paths, length) for source, paths in found.items()}
        return self._inputs[ref]

    def _is_passed_through(self, ref: ColumnRef) -> bool:
        node = self._nodes.get(ref.node)
        return node is not None and (node.is_ephemeral or ref.column == EVERY_COLUMN)

    def parents(self, node: Node) -> set[str]:
        found, pending = set(), list(node.parents)
        while pending:
            parent = self._nodes[pending.pop()]
            if parent.id not in found:
                found.add(parent.id)
                pending += parent.parents if parent.is_ephemeral else ()
        return {each for each in found if not self._nodes[each].is_ephemeral}
