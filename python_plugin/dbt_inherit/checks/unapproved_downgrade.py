"""A column says that it is less sensitive than its data. The inherited label stays."""

from collections.abc import Iterator

from dbt_inherit.checks.finding import finding
from dbt_inherit.inheritance.declarations import EVERY_LABEL
from dbt_inherit.inheritance.flows import Flows
from dbt_inherit.model.results import Finding, Severity
from dbt_inherit.model.shape import ColumnRef
from dbt_inherit.policy.labels import in_order

NAME = "unapproved-downgrade"


def unapproved_downgrade(flows: Flows, ref: ColumnRef) -> Iterator[Finding]:
    graph = flows.graph
    declaration = graph.declaration(ref)
    own = [] if declaration.from_table else declaration.labels
    only_harmless = own and not any(label.sensitive for label in own)
    if not declaration.denied and not only_harmless:
        return
    held = flows.sensitive_labels(ref)
    said = {
        label: f"`{key}: false`"
        for label in held
        if (key := declaration.denied.get(label.name) or declaration.denied.get(EVERY_LABEL))
    }
    if only_harmless:
        said = {**dict.fromkeys(held, in_order(own)[-1].name), **said}
    if not said:
        return
    labels = in_order(said)
    origins = sorted({graph.name(each) for label in labels for each in held[label] if each != ref})
    cause = (
        f"inherits it from `{origins[0]}`" if origins else "is labelled so, here or on its table"
    )
    yield finding(
        NAME,
        Severity.ERROR,
        graph.project.nodes[ref.node],
        ref.column,
        f"`{graph.name(ref)}` declares {said[labels[-1]]}, but holds "
        f"{' and '.join(label.name for label in labels)}: it {cause}. The label stays. "
        "Remove the declaration.",
        {"sensitivity": labels[-1].name},
    )
