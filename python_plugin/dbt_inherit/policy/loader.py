"""Reads dbt_inherit.yml."""

from pathlib import Path

import yaml

from dbt_inherit.model.errors import InputError
from dbt_inherit.policy.policy import Policy

POLICY_FILE = "dbt_inherit.yml"


def load_policy(path: Path) -> Policy:
    """The defaults, when there is no such file."""
    if not path.exists():
        return Policy()
    try:
        document = yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(document, dict) or document.keys() - {"version", "marker"}:
        raise InputError(f"{path} takes the keys `version` and `marker`.")
    return Policy(marker=document.get("marker"))
