"""Builds a finding, with the YAML that would settle it."""

from typing import Any

import yaml

from dbt_inherit.model.project import Kind, Meta, Node
from dbt_inherit.model.results import Finding, Severity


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
) -> Finding:
    snippet = _yaml_entry(node, fix_column or column, fix) if fix else ""
    file = node.yaml_file or node.file
    return Finding(check, severity, node.id, column, file, message, snippet, rule, cause)


def _yaml_entry(node: Node, column: str | None, meta: Meta) -> str:
    body: dict[str, Any] = {"config": {"meta": dict(meta)}}
    if column:
        body = {"columns": [{"name": column, **body}]}
    if node.kind is Kind.SOURCE:
        source, _, table = node.name.partition(".")
        entry = {"name": source, "tables": [{"name": table, **body}]}
    elif node.version:
        version = int(node.version) if node.version.isdigit() else node.version
        entry = {"name": node.yaml_name, "versions": [{"v": version, **body}]}
    else:
        entry = {"name": node.name, **body}
    document = {f"{node.kind.value}s": [entry]}
    return yaml.dump(document, Dumper=_IndentedDumper, sort_keys=False, allow_unicode=True)


class _IndentedDumper(yaml.SafeDumper):
    """Indents lists, as dbt's own examples do."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)
