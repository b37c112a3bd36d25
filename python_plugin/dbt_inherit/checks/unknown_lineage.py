"""Sensitive data goes into SQL that could not be traced."""

from collections.abc import Iterator

from dbt_inherit.checks.finding import finding
from dbt_inherit.inheritance.flows import Flows
from dbt_inherit.model.lineage import Coverage
from dbt_inherit.model.project import Node
from dbt_inherit.model.results import Finding, Severity
from dbt_inherit.model.shape import UNLISTED, ColumnRef

NAME = "unknown-lineage"


def unknown_lineage(flows: Flows, node: Node) -> Iterator[Finding]:
    graph = flows.graph
    shape = graph.shape(node.id)
    if shape.coverage is Coverage.COMPLETE or not shape.seen:
        return
    guessed = [ref for ref in graph.columns_and_unlisted(node.id) if _is_guessed(flows, ref)]
    if not guessed:
        return
    names = [ref.column for ref in guessed if ref.column != UNLISTED]
    column = names[0] if len(guessed) == 1 and names else None
    if shape.coverage is Coverage.UNKNOWN:
        subject, effect = f"`{node.name}`", "Its columns inherit every label of its parents."
    else:
        listed = ", ".join(f"`{name}`" for name in names[:5]) + (" and more" if names[5:] else "")
        subject = f"Part of `{node.name}`" + (f" ({listed})" if listed else "")
        effect = "That part inherits every label that could have reached it."
    yield finding(
        NAME,
        Severity.WARNING,
        node,
        column,
        f"{subject} cannot be traced, and reads sensitive data: {'; '.join(shape.gaps)}. {effect}",
        {"dbt_inherit": {"upstream": ["<model>.<column>"]}},
        fix_column=names[0] if names else "<column>",
    )


def _is_guessed(flows: Flows, ref: ColumnRef) -> bool:
    return any(
        any(path.guessed for path in paths) and flows.sensitive_labels(source)
        for source, paths in flows.graph.edges(ref).items()
    )
