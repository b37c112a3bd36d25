"""A declaration that cannot mean what its author wanted."""

from collections.abc import Iterator

from dbt_inherit.checks.finding import LABELS_SUFFIX, finding, twin_name
from dbt_inherit.inheritance.flows import Flows
from dbt_inherit.inheritance.hierarchy import column_of_entry
from dbt_inherit.model.errors import did_you_mean, nearest
from dbt_inherit.model.project import Node, Project
from dbt_inherit.model.results import Finding, Severity

NAME = "invalid-declaration"


def invalid_declaration(flows: Flows, node: Node) -> Iterator[Finding]:
    shape = flows.graph.shape(node.id)
    declarations = flows.graph.declarations(node.id)
    yield from _stray_twin(flows.graph.project, node)
    for message, fix in declarations.table.problems:
        yield finding(NAME, Severity.WARNING, node, None, f"`{node.name}`: {message}", fix)
    for entry, declaration in declarations.entries.items():
        name = f"`{node.name}.{entry}`"
        for message, fix in declaration.problems:
            yield finding(NAME, Severity.WARNING, node, entry, f"{name}: {message}", fix)
        declares = declaration.declares or declaration.denied or declaration.settings
        if declares and not shape.table.open and column_of_entry(entry, shape) is None:
            yield finding(
                NAME,
                Severity.WARNING,
                node,
                entry,
                f"{name} is declared, but `{node.name}` has no such column."
                f"{did_you_mean(entry, shape.columns)}",
                node.columns[entry].meta
                or {"sensitivity": [each.name for each in declaration.labels]},
                fix_column=nearest(entry, shape.columns, cutoff=0),
            )


def _stray_twin(project: Project, node: Node) -> Iterator[Finding]:
    """A package's table may move with the target, and leave behind the source that labels it."""
    if f"{LABELS_SUFFIX}." not in node.name or project.twins(node):
        return
    for meant in project.nodes.values():
        if meant.is_leaf and meant.described_by and twin_name(meant) == node.name:
            yield finding(
                NAME,
                Severity.WARNING,
                node,
                None,
                f"The labels of `{node.name}` do not reach `{meant.name}` of the package "
                f"{meant.package}: it is on `{node.relation.key}`, and the package reads "
                f"`{meant.relation.key}`. Give it the package's database, schema and identifier.",
            )
