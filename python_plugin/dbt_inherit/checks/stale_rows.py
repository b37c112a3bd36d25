"""Rows that were stored earlier are less protected than today's SQL would make them."""

from collections.abc import Iterator

from dbt_inherit.checks.finding import finding
from dbt_inherit.inheritance.flows import Flows
from dbt_inherit.model.results import Finding, Severity
from dbt_inherit.model.shape import ColumnRef

NAME = "stale-rows"


def stale_rows(flows: Flows, ref: ColumnRef) -> Iterator[Finding]:
    stale = flows.exposed_by_old_rows(ref)
    if not stale:
        return
    node = flows.graph.project.nodes[ref.node]
    origin, transformation = min(stale.items())
    if node.materialized == "snapshot":
        remedy = "Rewrite the old rows into a new snapshot table, or drop this one."
    else:
        flag = " --full-refresh" if node.keeps_rows else ""
        remedy = f"Rebuild it with `dbt build --select {node.name}+{flag}`."
    yield finding(
        NAME,
        Severity.WARNING,
        node,
        ref.column,
        f"`{flows.graph.name(ref)}` still holds rows from earlier SQL, which took "
        f"`{flows.graph.name(origin)}` as {transformation}. It keeps those tags. {remedy}",
    )
