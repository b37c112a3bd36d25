"""Runs the checks, and says which findings stand in a model's way."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from dbt_inherit.checks.invalid_declaration import invalid_declaration
from dbt_inherit.checks.stale_rows import stale_rows
from dbt_inherit.checks.unapproved_downgrade import unapproved_downgrade
from dbt_inherit.checks.unknown_lineage import unknown_lineage
from dbt_inherit.checks.untagged_sensitive_column import UntaggedSensitiveColumn
from dbt_inherit.inheritance.flows import Flows
from dbt_inherit.inheritance.solver import Solver
from dbt_inherit.model.lineage import EVERY_COLUMN
from dbt_inherit.model.results import Finding, Severity
from dbt_inherit.model.shape import UNLISTED, ColumnRef
from dbt_inherit.model.transformation import net
from dbt_inherit.policy.labels import CARRYING

_NODE_CHECKS = (invalid_declaration, unknown_lineage)


class Inspector:
    def __init__(self, flows: Flows) -> None:
        self._flows = flows
        self._graph = flows.graph
        self._column_checks: list[Callable[[ColumnRef], Iterator[Finding]]] = [
            UntaggedSensitiveColumn(flows),
            partial(unapproved_downgrade, flows),
            partial(stale_rows, flows),
        ]
        self._of_column = cache(self._check_column)
        self._offences: Solver[ColumnRef, frozenset[Finding]] = Solver(
            self._copied, self._collect_offences, frozenset()
        )

    def findings(self, node_ids: Iterable[str]) -> list[Finding]:
        found: list[Finding] = []
        for node_id in node_ids:
            found += self._check_node(node_id)
            for ref in self._graph.columns(node_id):
                found += self._of_column(ref)
        return _once_each(found)

    def blocking(self, node_id: str) -> list[Finding]:
        """The errors on this node, and on the columns whose data it would hold."""
        found = _errors(self._check_node(node_id))
        for ref in self._graph.columns_and_unlisted(node_id):
            found += self._offences(ref)
        return _once_each(found)

    def _check_node(self, node_id: str) -> list[Finding]:
        node = self._graph.project.nodes[node_id]
        return [each for check in _NODE_CHECKS for each in check(self._flows, node)]

    def _check_column(self, ref: ColumnRef) -> list[Finding]:
        if ref.column in (EVERY_COLUMN, UNLISTED) or not self._graph.shape(ref.node).seen:
            return []
        return [each for check in self._column_checks for each in check(ref)]

    def _copied(self, ref: ColumnRef) -> list[ColumnRef]:
        nodes = self._graph.project.nodes
        edges = self._graph.edges(ref).items()
        return [each for each, paths in edges if each.node in nodes and net(paths) in CARRYING]

    def _collect_offences(self, ref: ColumnRef) -> frozenset[Finding]:
        upstream = (self._offences.values[each] for each in self._copied(ref))
        return frozenset(_errors(self._of_column(ref))).union(*upstream)


def _errors(findings: list[Finding]) -> list[Finding]:
    return [each for each in findings if each.severity is Severity.ERROR]


def _once_each(findings: list[Finding]) -> list[Finding]:
    """Errors first. Several models may point at one origin, which is reported once."""
    ordered = sorted(
        findings,
        key=lambda each: (
            each.severity is not Severity.ERROR,
            *(each.node, each.column or "", each.check, each.message),
        ),
    )
    first: dict[tuple[str, ...], Finding] = {}
    for each in ordered:
        detail = "" if each.check == "untagged-sensitive-column" else each.message
        first.setdefault((each.check, each.node, each.column or "", detail), each)
    return list(first.values())
