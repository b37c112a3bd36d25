"""Values as people type them in YAML and in vars."""

from collections.abc import Mapping
from typing import Any

_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0"), False),
}


def as_flag(value: object) -> bool | None:
    """None when it is neither a yes nor a no."""
    return _FLAGS.get(str(value).strip().lower())


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def lower_keys(mapping: object) -> dict[str, Any]:
    if not isinstance(mapping, Mapping):
        return {}
    return {str(key).strip().lower(): value for key, value in mapping.items()}
