"""The engine, wired to one dbt invocation. Any of this may raise: `Run` decides what follows."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dbt_inherit.artifacts.manifest import TABLE_PREFIXES, read_project
from dbt_inherit.engine.analysis import Analysis
from dbt_inherit.engine.memory import Memory
from dbt_inherit.engine.relations import is_external
from dbt_inherit.engine.traces import Traces
from dbt_inherit.host.comments import comment_writes
from dbt_inherit.host.evidence import LiveEvidence
from dbt_inherit.host.warehouse import Warehouse
from dbt_inherit.model.project import Project
from dbt_inherit.model.results import Result
from dbt_inherit.policy.loader import POLICY_FILE, load_policy


class Workspace:
    def __init__(self, config: Any, manifest: Any, warehouse: Warehouse) -> None:
        self.target = Path(config.project_target_path)
        self.project = _read_live_project(manifest)
        self._manifest = manifest
        self._warehouse = warehouse
        self._policy = load_policy(Path(config.project_root, POLICY_FILE))
        self._memory = Memory.load(self.target)
        self._evidence = LiveEvidence(self.project, config, manifest, warehouse, self._memory)
        self.traces = Traces(self.project.dialect, self._policy.tracing, self._memory.traces)
        self._selected: set[str] = set()
        self._in_scope: set[str] = set()
        self._result: Result | None = None
        self.analysis = self._new_analysis()

    def _new_analysis(self) -> Analysis:
        self._result = None
        return Analysis(self.project, self._policy, self._evidence, self.traces)

    def result(self) -> Result:
        if self._result is None:
            self._result = self.analysis.result()
            self._remember()
        return self._result

    def connect(self, selected: Iterable[str], whole_project: bool) -> None:
        """From here on, the selection's ancestors may be compiled and inspected."""
        nodes = self.project.nodes
        self._selected = set(selected) & nodes.keys()
        self._in_scope = _with_ancestors(self.project, self._selected)
        self._evidence.compilable = self._in_scope - self._selected
        self._evidence.inspectable = {
            node.id
            for node in nodes.values()
            if node.is_leaf
            and (node.id in self._in_scope or (whole_project and not is_external(node.relation)))
        }
        self.analysis = self._new_analysis()

    def take_sql(self, live: Any) -> bool:
        """False when the node was seen before, as each batch of a microbatch model is."""
        if self._evidence.is_fresh(live.unique_id):
            return False
        inlined = [self._manifest.nodes[cte.id] for cte in live.extra_ctes]
        new = [each for each in (*inlined, live) if not self._evidence.is_fresh(each.unique_id)]
        for each in new:
            self._evidence.take_sql(each)
        if any(each.unique_id in self.analysis.tracing.shapes for each in new):
            self.analysis = self._new_analysis()
        return True

    def conclude(self, built: set[str]) -> None:
        """Looks at the warehouse once more, now that nothing will change it."""
        nodes = self.project.nodes
        self._evidence.compilable |= {
            # A skipped model's `run_query` calls were meant to be skipped too.
            each
            for each in self._selected
            if not self._evidence.runs_queries(nodes[each])
        }
        known = {each for each, found in self._evidence.described.items() if found}
        wanted = (self._evidence.inspectable - known) | built
        self._evidence.inspect(nodes[each] for each in sorted(wanted))
        self.analysis = self._new_analysis()
        # Only the warehouse can list the columns of a model whose SQL does not.
        unlisted = [
            nodes[each]
            for each in sorted(self._in_scope - self._evidence.described.keys())
            if not nodes[each].is_ephemeral and self.analysis.tracing.shape(each).table.open
        ]
        if unlisted:
            self._evidence.inspect(unlisted)
            self.analysis = self._new_analysis()

    def comments(self, built: set[str]) -> list[dict[str, Any]]:
        described = {each: self._evidence.described.get(each) for each in built}
        return comment_writes(self.result(), described, self._warehouse)

    def _remember(self) -> None:
        memory, evidence = self._memory, self._evidence
        for node_id, described in evidence.described.items():
            node = self.project.nodes[node_id]
            if node.is_leaf:
                memory.remember_columns(node, "", evidence.inventory(node))
            elif described:
                # Most models' columns follow from their SQL, and a copy could only go stale.
                needed = not self.analysis.tracing.explains(node_id)
                code = evidence.fingerprint(node).code
                memory.remember_columns(node, code, described.inventory if needed else None)
        nodes = self.project.nodes
        memory.sql = {key: entry for key, entry in memory.sql.items() if key in nodes}
        memory.outdated = [
            key
            for key in memory.sql
            if not memory.recall_sql(nodes[key], evidence.fingerprint(nodes[key]))
        ]
        memory.traces = self.traces.to_store()
        memory.save(self.target)


def _read_live_project(manifest: Any) -> Project:
    def entries(section: Any) -> dict[str, Any]:
        return {
            key: node.to_dict(omit_none=False)
            for key, node in section.items()
            if key.startswith((*TABLE_PREFIXES, "group."))
        }

    sections = {name: entries(getattr(manifest, name)) for name in ("nodes", "sources", "groups")}
    return read_project({"metadata": vars(manifest.metadata), **sections})


def _with_ancestors(project: Project, node_ids: set[str]) -> set[str]:
    found, pending = set(node_ids), list(node_ids)
    while pending:
        new = set(project.nodes[pending.pop()].parents) - found
        found |= new
        pending += new
    return found
