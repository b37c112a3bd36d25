"""`dbt_inherit.json`: every column, its inputs and its meta, and the findings."""

import json
from typing import Any

from dbt_inherit.model.results import ColumnResult, Finding, NodeResult, Result

SCHEMA_VERSION = 1
FILE_NAME = "dbt_inherit.json"


def render(result: Result) -> str:
    document = {
        "schema_version": SCHEMA_VERSION,
        "project": result.project.name,
        "nodes": {node_id: _node(node) for node_id, node in result.nodes.items()},
        "findings": [finding_json(finding) for finding in result.findings],
    }
    return json.dumps(document, ensure_ascii=False, default=str) + "\n"


def _node(result: NodeResult) -> dict[str, Any]:
    node = result.node
    database, schema, identifier, _ = node.relation
    relation = {"database": database, "schema": schema, "identifier": identifier}
    return {
        "name": node.name,
        "relation": None if node.is_ephemeral else relation,
        "lineage": result.coverage.value,
        "seen": result.seen,
        "gaps": result.gaps,
        "meta": result.meta,
        "columns": {name: _column(column) for name, column in result.columns.items()},
    }


def _column(column: ColumnResult) -> dict[str, Any]:
    inputs = [
        {"node": source.node, "column": source.column, "transformation": transformation.value}
        for source, transformation in column.inputs
    ]
    return {"meta": column.meta, "inputs": inputs, **({"tags": column.tags} if column.tags else {})}


def finding_json(finding: Finding) -> dict[str, Any]:
    fields = {key: value for key, value in vars(finding).items() if key != "cause"}
    return {**fields, "severity": finding.severity.value}
