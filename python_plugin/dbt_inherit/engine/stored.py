"""Analyses a project from the files that dbt left, without dbt."""

from collections.abc import Mapping
from pathlib import Path

from dbt_inherit.artifacts.catalog import read_catalog
from dbt_inherit.artifacts.files import read_artifact
from dbt_inherit.artifacts.fingerprints import Fingerprint, Fingerprints
from dbt_inherit.artifacts.manifest import read_compiled, read_project, table_entries
from dbt_inherit.engine.analysis import Analysis
from dbt_inherit.engine.memory import Memory
from dbt_inherit.engine.traces import Traces
from dbt_inherit.model.errors import InputError
from dbt_inherit.model.project import Compiled, Inventory, Meta, Node
from dbt_inherit.policy.policy import Policy

# What reading a file of the wrong shape raises.
_MALFORMED = (AttributeError, KeyError, TypeError)


class StoredEvidence:
    def __init__(self, manifest: Meta, catalog: Mapping[str, Inventory], memory: Memory) -> None:
        self._entries = table_entries(manifest)
        self._catalog = catalog
        self._memory = memory
        macros = (manifest.get("macros") or {}).values()
        self._fingerprints = Fingerprints((each["name"], each["macro_sql"]) for each in macros)
        self._known: dict[str, Fingerprint] = {}

    def fingerprint(self, node: Node) -> Fingerprint:
        if node.id not in self._known:
            raw_code = self._entries[node.id].get("raw_code") or ""
            self._known[node.id] = self._fingerprints.of(node, raw_code)
        return self._known[node.id]

    def compiled(self, node: Node) -> Compiled | None:
        own = read_compiled(self._entries[node.id], self._entries)
        if node.id not in self._memory.sql:
            return own
        # The run's own record is the same SQL without inlined models, and its trace is cached.
        recalled = self._memory.recall_sql(node, self.fingerprint(node))
        if own and recalled and (recalled.sql == own.sql or self._entries[node.id]["extra_ctes"]):
            return recalled._replace(remembered=False)
        return own or recalled

    def inventory(self, node: Node) -> Inventory | None:
        if node.id in self._catalog or node.id not in self._memory.columns:
            return self._catalog.get(node.id)
        return self._memory.recall_columns(node, self.fingerprint(node).code)


def analyse_files(
    manifest_path: Path, catalog_path: Path | None, memory: Memory, policy: Policy
) -> Analysis:
    manifest = read_artifact(manifest_path, "manifest")
    try:
        catalog = read_catalog(read_artifact(catalog_path, "catalog")) if catalog_path else {}
    except _MALFORMED as error:
        raise _damaged(catalog_path, error, "dbt docs generate") from None
    try:
        project = read_project(manifest)
        evidence = StoredEvidence(manifest, catalog, memory)
    except _MALFORMED as error:
        raise _damaged(manifest_path, error, "dbt compile") from None
    models = [node for node in project.nodes.values() if not node.is_leaf]
    if models and not any(map(evidence.compiled, models)):
        raise InputError(f"{manifest_path} holds no compiled SQL: run `dbt compile` first.")
    return Analysis(
        project, policy, evidence, Traces(project.dialect, policy.tracing, memory.traces)
    )


def _damaged(path: Path | None, error: Exception, command: str) -> InputError:
    cause = f"lacks the key {error}" if isinstance(error, KeyError) else "has a wrong type"
    return InputError(f"{path} is not as dbt writes it (an entry {cause}): run `{command}` again.")
