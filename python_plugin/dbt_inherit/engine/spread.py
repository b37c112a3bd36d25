"""How far a label would travel from each source and seed column."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from dbt_inherit.inheritance.graph import ColumnGraph
from dbt_inherit.inheritance.solver import Solver
from dbt_inherit.model.shape import ColumnRef
from dbt_inherit.model.transformation import Transformation, net
from dbt_inherit.outputs.suggestions import Spread
from dbt_inherit.policy.labels import CARRYING

Origins = frozenset[ColumnRef]


def origin_finder(
    graph: ColumnGraph, among: Collection[ColumnRef], through: Collection[Transformation]
) -> Solver[ColumnRef, Origins]:
    """Which of `among` reach a column by these transformations. Visits each edge once."""

    def inputs(ref: ColumnRef) -> list[ColumnRef]:
        return [each for each, paths in graph.edges(ref).items() if net(paths) in through]

    def origins(ref: ColumnRef) -> Origins:
        parts = {solver.values[each] for each in inputs(ref)}
        node = graph.project.nodes.get(ref.node)
        if node and node.is_leaf:  # a label on a seed is also one on the source for its table
            parts.add(frozenset(each for each in (ref, *graph.twins(ref)) if each in among))
        # A copy shares its input's set, so a long chain costs no more than its length.
        return parts.pop() if len(parts) == 1 else frozenset().union(*parts)

    solver: Solver[ColumnRef, Origins] = Solver(inputs, origins, frozenset())
    return solver


def model_columns(graph: ColumnGraph) -> Iterable[ColumnRef]:
    nodes = sorted(graph.project.nodes.items())
    return (ref for key, node in nodes if not node.is_leaf for ref in graph.columns(key))


def spreads(graph: ColumnGraph, origins: Collection[ColumnRef]) -> dict[ColumnRef, Spread]:
    find = origin_finder(graph, origins, CARRYING)
    # Columns with the same origins are counted together, and not once for each origin.
    alike: dict[Origins, Counter[str]] = defaultdict(Counter)
    for ref in model_columns(graph):
        alike[find(ref)][ref.node] += 1
    columns: Counter[ColumnRef] = Counter()
    models: dict[ColumnRef, set[str]] = defaultdict(set)
    for group, by_model in alike.items():
        total = by_model.total()
        for origin in group:
            columns[origin] += total
            models[origin].update(by_model)

    def exposures(origin: ColumnRef) -> int:
        nodes = (origin.node, *models[origin])
        return len({name for node in nodes for name in graph.project.exposures_reading(node)})

    return {each: Spread(columns[each], len(models[each]), exposures(each)) for each in origins}
