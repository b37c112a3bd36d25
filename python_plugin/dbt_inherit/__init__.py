"""Tag a dbt source column once, and every column made from it inherits the tag."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dbt_inherit.version import __version__

if TYPE_CHECKING:
    from dbt_inherit.lineage.api import Column, Edge, trace
    from dbt_inherit.model.transformation import Transformation

__all__ = ["Column", "Edge", "Transformation", "__version__", "trace"]

# dbt imports this module for every command, even `dbt deps`, so nothing loads until it is used.
_HOMES = {
    "Column": "lineage.api",
    "Edge": "lineage.api",
    "trace": "lineage.api",
    "Transformation": "model.transformation",
    "plugins": "host.plugin",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
