"""Puts results on dbt's copies of its nodes, and takes them off a `--state` manifest."""

from collections import ChainMap
from collections.abc import Iterable
from typing import Any

from dbt_inherit.artifacts.entries import restored
from dbt_inherit.artifacts.manifest import TABLE_PREFIXES
from dbt_inherit.model.project import Kind
from dbt_inherit.model.results import NodeResult
from dbt_inherit.model.stamp import stamp_of
from dbt_inherit.outputs.manifest import decorated, has_additions


def _section(result: NodeResult) -> str:
    return "sources" if result.node.kind is Kind.SOURCE else "nodes"


def _is_stamped(live: Any) -> bool:
    return any(stamp_of(each.meta) for each in (live, *live.columns.values()))


def publish_manifest(writable: Any, manifest: Any, results: Iterable[NodeResult]) -> None:
    # On dbt 1.12 these make a new copy at each look-up.
    sections = {"nodes": dict(writable.nodes), "sources": dict(writable.sources)}
    for result in results:
        if has_additions(result) or _is_stamped(manifest.expect(result.node.id)):
            copies = sections[_section(result)]
            copy = copies[result.node.id]
            copies[result.node.id] = type(copy).from_dict(decorated(copy.to_dict(), result))
    writable.nodes, writable.sources = sections["nodes"], sections["sources"]


def publish_graph(manifest: Any, results: Iterable[NodeResult]) -> None:
    """Masking packages read column meta from Jinja's `graph`."""
    graph = manifest.flat_graph
    for name in ("nodes", "sources"):
        if not isinstance(graph[name], dict | ChainMap):
            graph[name] = ChainMap({}, graph[name])  # dbt 1.12's is a read-only view
    for result in results:
        entries = graph[_section(result)]
        entries[result.node.id] = decorated(entries[result.node.id], result)


def restore_state(manifest: Any) -> None:
    for section in (manifest.nodes, manifest.sources):
        for node_id, node in section.items():
            if node_id.startswith(TABLE_PREFIXES) and _is_stamped(node):
                section[node_id] = type(node).from_dict(restored(node.to_dict()))
