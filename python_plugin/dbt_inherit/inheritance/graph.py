"""The project as a graph of columns."""

from collections import defaultdict
from collections.abc import Callable

from dbt_inherit.inheritance.declarations import NOTHING, Declaration
from dbt_inherit.inheritance.hierarchy import NodeDeclarations, read_node_declarations
from dbt_inherit.model.lineage import EVERY_COLUMN
from dbt_inherit.model.project import Project
from dbt_inherit.model.shape import UNLISTED, ColumnRef, Shape
from dbt_inherit.model.transformation import COPY, Paths
from dbt_inherit.policy.policy import Policy

Edges = dict[ColumnRef, Paths]


class ColumnGraph:
    """Traces a node only when one of its columns is asked for."""

    def __init__(self, project: Project, policy: Policy, shape: Callable[[str], Shape]) -> None:
        self.project = project
        self.policy = policy
        self.shape = shape
        self._edges: dict[ColumnRef, Edges] = {}
        self._declarations: dict[str, NodeDeclarations] = {}
        self._asked: dict[str, set[str]] = defaultdict(set)

    def ref(self, node_id: str, name: str) -> ColumnRef:
        """A node that is not in the project is a table that some SQL names outright."""
        if name in (EVERY_COLUMN, UNLISTED) or node_id not in self.project.nodes:
            return ColumnRef(node_id, name)
        shape = self.shape(node_id)
        found = shape.spellings.find(name)
        if found is None and shape.table.open:
            self._asked[node_id].add(name.lower())
        return ColumnRef(node_id, found or name.lower())

    def today(self, ref: ColumnRef) -> ColumnRef:
        """A column that an earlier build knew, as it is spelled now."""
        if ref.node not in self.project.nodes:
            return ref
        return ColumnRef(ref.node, self.shape(ref.node).spellings.find(ref.column) or ref.column)

    def columns(self, node_id: str) -> list[ColumnRef]:
        """Every known column. An open node also has those that other SQL has asked of it."""
        names = (*self.shape(node_id).columns, *sorted(self._asked.get(node_id, ())))
        return [ColumnRef(node_id, name) for name in names]

    def columns_and_unlisted(self, node_id: str) -> list[ColumnRef]:
        unlisted = [ColumnRef(node_id, UNLISTED)] if self.shape(node_id).table.open else []
        return self.columns(node_id) + unlisted

    def edges(self, ref: ColumnRef) -> Edges:
        edges = self._edges.get(ref)
        if edges is None:
            edges = self._edges[ref] = self._find_edges(ref)
        return edges

    def _find_edges(self, ref: ColumnRef) -> Edges:
        if ref.node not in self.project.nodes:
            return {}
        shape = self.shape(ref.node)
        if ref.column == EVERY_COLUMN:
            names = (*shape.columns, *([UNLISTED] if shape.table.open else []))
            return {ColumnRef(ref.node, name): COPY for name in names}
        if self.project.nodes[ref.node].is_leaf:
            return dict.fromkeys(filter(lambda twin: self._adds(twin, ref), self.twins(ref)), COPY)
        edges: Edges = {}
        for table, column, paths in shape.inputs_of(ref.column):
            source = self.ref(table, column)
            edges[source] = edges[source] | paths if source in edges else paths
        return edges

    def twins(self, ref: ColumnRef) -> list[ColumnRef]:
        """The same column of the same table, under other nodes."""
        return [
            self.ref(twin.id, ref.column)
            for twin in self.project.twins(self.project.nodes[ref.node])
            if self.shape(twin.id).table.open or self.shape(twin.id).spellings.find(ref.column)
        ]

    def _adds(self, twin: ColumnRef, ref: ColumnRef) -> bool:
        if not self.project.nodes[twin.node].is_leaf:
            return True
        return not set(self.declaration(twin).labels) <= set(self.declaration(ref).labels)

    def declarations(self, node_id: str) -> NodeDeclarations:
        found = self._declarations.get(node_id)
        if found is None:
            node = self.project.nodes[node_id]
            found = read_node_declarations(node, self.shape(node_id), self.policy)
            self._declarations[node_id] = found
        return found

    def declaration(self, ref: ColumnRef) -> Declaration:
        if ref.column == EVERY_COLUMN or ref.node not in self.project.nodes:
            return NOTHING
        return self.declarations(ref.node).of(ref.column)

    def name(self, ref: ColumnRef) -> str:
        node = self.project.nodes.get(ref.node)
        return f"{node.name if node else ref.node}.{ref.column or EVERY_COLUMN}"
