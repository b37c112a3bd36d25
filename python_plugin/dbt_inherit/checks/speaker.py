"""Of several nodes for one table, the one that a finding or a suggestion names."""

from dbt_inherit.inheritance.graph import ColumnGraph
from dbt_inherit.model.shape import ColumnRef


def speaker(graph: ColumnGraph, ref: ColumnRef) -> ColumnRef:
    project = graph.project
    twins = [ref, *graph.twins(ref)]
    return max(twins, key=lambda each: project.precedence(project.nodes[each.node]))
