"""Decides which column comments to write, from what the warehouse holds now."""

from collections.abc import Mapping

from dbt_inherit.model.results import NodeResult
from dbt_inherit.model.shape import Spellings
from dbt_inherit.outputs.marker import with_marker, without_marker


def comment_changes(result: NodeResult, existing: Mapping[str, str]) -> dict[str, str]:
    """The new comment for each column whose comment is wrong, by the warehouse's name for it."""
    spellings = Spellings(result.columns)
    changes = {}
    for name, comment in existing.items():
        known = spellings.find(name)
        if known is None:
            continue
        marker = result.columns[known].marker
        text = without_marker(comment)
        if marker and not text and known in result.node.columns:
            text = result.node.columns[known].description
        if (wanted := with_marker(text, marker)) != comment:
            changes[name] = wanted
    return changes
