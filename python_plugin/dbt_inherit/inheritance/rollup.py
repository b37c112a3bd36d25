"""What a table carries because of its columns. It never flows back to them."""

from collections.abc import Mapping
from typing import Any

from dbt_inherit.inheritance.column_meta import Inherited, label_meta
from dbt_inherit.inheritance.graph import ColumnGraph
from dbt_inherit.model.shape import UNLISTED
from dbt_inherit.model.values import distinct


def roll_up(node_id: str, columns: Mapping[str, Inherited], graph: ColumnGraph) -> dict[str, Any]:
    trusted = all(column.claims for column in columns.values())
    claims = [
        claim
        for column in columns.values()
        for claim in column.claims
        if claim.label.sensitive or trusted
    ]
    sensitive = {
        name: origins
        for name, column in columns.items()
        if (origins := [origin.ref for origin in column.origins if origin.sensitive])
    }
    upstream = {ref for origins in sensitive.values() for ref in origins if ref.node != node_id}
    owners = [owner for ref in upstream for owner in graph.project.stewards(ref)]
    # What the table says of itself is kept, so that a roll-up never lowers it.
    own = [c for c in graph.declarations(node_id).table.claims if c.key == "sensitivity"]
    meta = {
        **label_meta(own + claims if claims else []),
        "sensitive_columns": [name for name in sensitive if name != UNLISTED],
        "stakeholders": distinct(sorted(owners)),
    }
    return {key: value for key, value in meta.items() if value}
