"""dbt_inherit_baseline.json: findings that a team has accepted for now."""

import json
from collections.abc import Iterable
from pathlib import Path

from dbt_inherit.model.errors import InputError
from dbt_inherit.model.results import FindingKey

BASELINE_FILE = "dbt_inherit_baseline.json"
_VERSION = 1


def read_baseline(path: Path) -> frozenset[FindingKey]:
    if not path.exists():
        return frozenset()
    try:
        document = json.loads(path.read_bytes())
        if document["version"] != _VERSION:
            raise InputError(f"{path} has version {document['version']}: upgrade dbt-inherit.")
        return frozenset(FindingKey(**entry) for entry in document["findings"])
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{path} is damaged, perhaps by a merge: restore it, or delete it and run "
            "`dbt-inherit check --update-baseline`."
        ) from None


def render_baseline(keys: Iterable[FindingKey]) -> str:
    """One finding to a line, so that it reviews and merges well."""
    entries = ({k: v for k, v in key._asdict().items() if v} for key in sorted(set(keys)))
    lines = ",\n".join(f"  {json.dumps(entry, ensure_ascii=False)}" for entry in entries)
    return f'{{"version": {_VERSION}, "findings": [\n{lines}\n]}}\n'
