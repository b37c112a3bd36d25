"""Builds a finding, with the YAML that would settle it."""

from typing import Any

import yaml

from dbt_inherit.model.project import Kind, Meta, Node
from dbt_inherit.model.results import Finding, Severity

# Ends the name of a source that labels a package's table. Under the package's own name for it,
# dbt would give our source to the package's models in place of theirs.
LABELS_SUFFIX = "_labels"


def finding(
    check: str,
    severity: Severity,
    node: Node,
    column: str | None,
    message: str,
    fix: Meta | None = None,
    fix_column: str | None = None,
    rule: str = "",
    cause: str = "",
    twin_will_do: bool = False,
) -> Finding:
    """`twin_will_do` says that the fix also works on another node for the same table."""
    snippet = _fix_text(node, fix_column or column, fix, twin_will_do) if fix else ""
    file = node.declared_in
    return Finding(check, severity, node.id, column, file, message, snippet, rule, cause)


def _fix_text(node: Node, column: str | None, meta: Meta, twin_will_do: bool) -> str:
    body: dict[str, Any] = {"config": {"meta": dict(meta)}}
    if column:
        body = {"columns": [{"name": column, **body}]}
    if not node.described_by:
        # Pasted whole, it would be a second entry, which dbt refuses.
        advice = "# Merge this into the existing entry.\n" if node.yaml_file else ""
        return advice + _dump(_entry(node, body))
    # dbt lets a project describe a package's model or seed only where the package does not.
    if not node.yaml_file:
        advice, document = "Add this to your own project.", _entry(node, body)
    elif twin_will_do and node.is_leaf:
        advice, document = "Add this source to your own project.", _twin(node, body)
    else:
        advice, document = "Have this changed there, or use the baseline.", _entry(node, body)
    return f"# `dbt deps` overwrites the package {node.described_by}. {advice}\n{_dump(document)}"


def _entry(node: Node, body: Meta) -> Meta:
    entry: dict[str, Any]
    if node.kind is Kind.SOURCE:
        source, _, table = node.name.partition(".")
        entry = {"name": source, "tables": [{"name": table, **body}]}
    elif node.version:
        version = int(node.version) if node.version.isdigit() else node.version
        entry = {"name": node.yaml_name, "versions": [{"v": version, **body}]}
    else:
        entry = {"name": node.name, **body}
    return {f"{node.kind.value}s": [entry]}


def twin_name(node: Node) -> str:
    """`source.table`, for the source that labels this source or seed of a package."""
    full_name = node.name if node.kind is Kind.SOURCE else f"{node.package}_seed.{node.name}"
    return full_name.replace(".", f"{LABELS_SUFFIX}.", 1)


def _twin(node: Node, body: Meta) -> Meta:
    source, _, table = twin_name(node).partition(".")
    database, schema, identifier, _ = node.relation
    place = {"database": database, "schema": schema} if database else {"schema": schema}
    alias = {"identifier": identifier} if identifier != table else {}
    return {"sources": [{"name": source, **place, "tables": [{"name": table, **alias, **body}]}]}


def _dump(document: Meta) -> str:
    return yaml.dump(document, Dumper=_IndentedDumper, sort_keys=False, allow_unicode=True)


class _IndentedDumper(yaml.SafeDumper):
    """Indents lists, as dbt's own examples do."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)
