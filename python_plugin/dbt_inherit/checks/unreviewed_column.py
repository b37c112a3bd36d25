"""In strict mode, every source and seed column needs a label or a review, whatever its name."""

from collections.abc import Iterator

from dbt_inherit.checks.finding import finding
from dbt_inherit.checks.speaker import speaker
from dbt_inherit.inheritance.flows import Flows
from dbt_inherit.model.results import Finding, Severity
from dbt_inherit.model.shape import ColumnRef

NAME = "unreviewed-column"


def is_reviewed(flows: Flows, ref: ColumnRef) -> bool:
    """Whether anybody has said anything of this source or seed column's sensitivity."""
    graph = flows.graph
    declarations = map(graph.declaration, (ref, *graph.twins(ref)))
    return bool(graph.edges(ref) or flows.sensitive_labels(ref)) or any(
        each.claims or each.denied for each in declarations
    )


def unreviewed_column(flows: Flows, ref: ColumnRef) -> Iterator[Finding]:
    graph = flows.graph
    node = graph.project.nodes[ref.node]
    if not (graph.policy.strict and node.is_leaf) or is_reviewed(flows, ref):
        return
    if ref == speaker(graph, ref):
        message = (
            f"`{graph.name(ref)}` has neither a label nor a review, and the policy is strict. "
            "Label it, or set `sensitive: false`."
        )
        fix = {"sensitive": False}
        yield finding(NAME, Severity.ERROR, node, ref.column, message, fix, twin_will_do=True)
