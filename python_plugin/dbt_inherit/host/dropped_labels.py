"""dbt drops, without a word, a label written under a column's `config:` but not in its `meta:`."""

from collections.abc import Iterator
from typing import Any

from dbt_inherit.model.values import lower_keys
from dbt_inherit.policy.keys import LABELLING_KEYS


def keep_dropped_labels(manifest: Any) -> None:
    """Moves each beside the column's `name`, where dbt keeps it and the command finds it too."""
    for file in manifest.files.values():
        for table, entry in _entries(getattr(file, "dict_from_yaml", None) or {}):
            for column in _listed(entry, "columns"):
                config = lower_keys(column.get("config"))
                labels = {key: config[key] for key in sorted(config.keys() & LABELLING_KEYS)}
                for live in _described(manifest, file, table, entry) if labels else ():
                    if column.get("name") in live.columns:
                        live.columns[column["name"]].extra.update(labels)


def _listed(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """dbt has not validated the entries of a node that it did not find."""
    items = parent.get(key)
    return [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []


def _entries(document: dict[str, Any]) -> Iterator[tuple[tuple[Any, Any], dict[str, Any]]]:
    """Each entry that can list columns, with its source's name and its table's."""
    for source in _listed(document, "sources"):
        for table in _listed(source, "tables"):
            yield (source.get("name"), table.get("name")), table
    for section in ("models", "seeds", "snapshots"):
        for node in _listed(document, section):
            for entry in (node, *_listed(node, "versions")):
                yield (None, node.get("name")), entry


def _described(
    manifest: Any, file: Any, table: tuple[Any, Any], entry: dict[str, Any]
) -> list[Any]:
    nodes = (
        manifest.sources.get(key) or manifest.nodes.get(key) for key in (*file.sources, *file.ndp)
    )
    return [
        node
        for node in filter(None, nodes)
        if (getattr(node, "source_name", None), node.name) == table
        and ("v" not in entry or str(node.version) == str(entry["v"]))
    ]
