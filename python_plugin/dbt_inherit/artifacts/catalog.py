"""Reads each relation's real columns from catalog.json."""

from collections.abc import Iterable

from dbt_inherit.model.project import Inventory, Meta


def read_catalog(catalog: Meta) -> dict[str, Inventory]:
    inventories = {}
    for node_id, entry in {**catalog["nodes"], **(catalog.get("sources") or {})}.items():
        columns = sorted(entry["columns"].items(), key=lambda item: item[1].get("index") or 0)
        if columns:
            inventories[node_id] = inventory_of(
                (column.get("name") or name, column.get("type") or "") for name, column in columns
            )
    return inventories


def inventory_of(columns: Iterable[tuple[str, str]]) -> Inventory:
    """BigQuery lists each field of a struct too, as `address.street`. Those are no columns."""
    types = dict(columns)
    return Inventory(
        tuple(
            (name, type_)
            for name, type_ in types.items()
            if "." not in name or "STRUCT" not in types.get(name.split(".")[0], "").upper()
        )
    )
