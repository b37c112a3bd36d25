"""One project, analysed as far as it is asked."""

from dbt_inherit.checks.inspector import Inspector
from dbt_inherit.engine.rows import History
from dbt_inherit.engine.traces import Traces
from dbt_inherit.engine.tracing import Evidence, Tracing
from dbt_inherit.inheritance.column_meta import Inherited, inherit
from dbt_inherit.inheritance.flows import Flow, Flows
from dbt_inherit.inheritance.graph import ColumnGraph
from dbt_inherit.inheritance.rollup import roll_up
from dbt_inherit.model.project import Project
from dbt_inherit.model.results import ColumnResult, Finding, Link, NodeResult, Result
from dbt_inherit.model.shape import UNLISTED, ColumnRef
from dbt_inherit.model.transformation import COPY, net
from dbt_inherit.outputs.marker import render_marker
from dbt_inherit.policy.policy import Policy

_NOTHING = Inherited((), (), {}, ())


class Analysis:
    """Answers are kept, so make a new one when the evidence changes. `traces` makes that cheap."""

    def __init__(
        self, project: Project, policy: Policy, evidence: Evidence, traces: Traces, history: History
    ) -> None:
        self.project = project
        self.policy = policy
        self.tracing = Tracing(project, evidence, traces, history)
        self.history = history
        self.graph = ColumnGraph(project, policy, self.tracing.shape)
        self.flows = Flows(self.graph, history)
        self._inspector = Inspector(self.flows)

    def result(self) -> Result:
        node_ids = sorted(self.project.nodes)
        # An open node gains the columns that others ask of it, so every column is visited first.
        for node_id in node_ids:
            for ref in self.graph.columns(node_id):
                self.flows.of(ref)
        nodes = {node_id: self.node(node_id) for node_id in node_ids}
        return Result(self.project, nodes, tuple(self._inspector.findings(node_ids)))

    def blocking(self, node_id: str) -> list[Finding]:
        return self._inspector.blocking(node_id)

    def node(self, node_id: str) -> NodeResult:
        shape = self.tracing.shape(node_id)
        refs = self.graph.columns_and_unlisted(node_id)
        inherited = {ref.column: self._inherited(ref, shape.seen) for ref in refs}
        return NodeResult(
            node=self.project.nodes[node_id],
            coverage=shape.coverage,
            columns={
                ref.column: self._column(ref, inherited[ref.column], shape.seen)
                for ref in refs
                if ref.column != UNLISTED
            },
            meta=roll_up(node_id, inherited, self.graph),
            gaps=shape.gaps,
            seen=shape.seen,
        )

    def _inherited(self, ref: ColumnRef, seen: bool) -> Inherited:
        if seen:
            flow = self.flows.of(ref)
        else:
            # Nothing is guessed for a node whose SQL was not at hand.
            flow = Flow({ref: COPY} if self.graph.declaration(ref).is_origin else {}, True)
        return inherit(ref, flow, self.graph) if flow.origins else _NOTHING

    def _column(self, ref: ColumnRef, inherited: Inherited, seen: bool) -> ColumnResult:
        edges = self.graph.edges(ref) if seen else {}
        return ColumnResult(
            name=ref.column,
            inputs=tuple(Link(source, net(paths)) for source, paths in sorted(edges.items())),
            origins=inherited.origins,
            meta=inherited.meta,
            tags=inherited.tags,
            old_rows=tuple(map(Link._make, sorted(self.flows.added_by_old_rows(ref).items()))),
            marker=render_marker(ref, inherited.origins, inherited.meta, self.policy.marker),
        )
