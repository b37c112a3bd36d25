"""Adds a node's results to its manifest entry. `artifacts.entries.restored` undoes it."""

from dbt_inherit.artifacts.entries import Entry, meta_of, restored, with_field
from dbt_inherit.artifacts.manifest import unquoted
from dbt_inherit.model.project import Kind, Meta
from dbt_inherit.model.results import ColumnResult, NodeResult
from dbt_inherit.model.stamp import stamped
from dbt_inherit.outputs.marker import with_marker


def has_additions(result: NodeResult) -> bool:
    return bool(result.meta) or any(column.meta for column in result.columns.values())


def decorated(entry: Meta, result: NodeResult) -> Entry:
    if not result.seen:
        # Values that were written to its YAML are all that is known, so they stay.
        return dict(entry)
    node = restored(entry)
    columns = node["columns"]
    keys = {unquoted(key): key for key in columns}
    is_source = result.node.kind is Kind.SOURCE
    for name, column in result.columns.items():
        if column.meta:
            key = keys.get(name, name)
            columns[key] = _decorated_column(columns.get(key), column, is_source)
    return with_field(node, "meta", stamped(meta_of(node), result.meta)) if result.meta else node


def _decorated_column(entry: Meta | None, column: ColumnResult, is_source: bool) -> Entry:
    plain = entry or {"name": column.name, "description": "", "data_type": None, "tags": []}
    declared = meta_of(plain)
    additions = dict(column.meta)
    if not column.inherits:
        # An origin reads as its author wrote it.
        additions = {key: value for key, value in additions.items() if key not in declared}
    marker = "" if is_source and not column.inherits else column.marker
    own_tags = plain.get("tags") or []
    tags = [tag for tag in column.tags if tag not in own_tags]
    old_rows = [[*origin, transformation.value] for origin, transformation in column.old_rows]
    meta = stamped(
        declared, additions, marker=marker, tags=tags, unlisted=entry is None, old_rows=old_rows
    )
    marked = {**plain, "description": with_marker(plain.get("description") or "", marker)}
    return with_field(with_field(marked, "meta", meta), "tags", sorted([*own_tags, *tags]))
