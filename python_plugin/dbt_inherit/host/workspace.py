"""The engine, wired to one dbt invocation. Any of this may raise: `Run` decides what follows."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from dbt_inherit.artifacts.consumers import CONSUMER_SECTIONS
from dbt_inherit.artifacts.manifest import read_project
from dbt_inherit.engine.analysis import Analysis
from dbt_inherit.engine.memory import Memory
from dbt_inherit.engine.recipes import Recipes
from dbt_inherit.engine.relations import is_external
from dbt_inherit.engine.rows import RowRecord, Versions
from dbt_inherit.engine.state import State
from dbt_inherit.engine.traces import Traces
from dbt_inherit.host.evidence import LiveEvidence
from dbt_inherit.host.jinja_graph import JinjaGraph
from dbt_inherit.host.row_keeping import RowKeeper
from dbt_inherit.host.warehouse import Warehouse
from dbt_inherit.model.project import Kind, Node, Project
from dbt_inherit.model.results import Result
from dbt_inherit.policy.loader import load_project_policy


class Workspace:
    def __init__(
        self, adapter: Any, manifest: Any, warehouse: Warehouse, graph: JinjaGraph
    ) -> None:
        config = adapter.config
        self.root = Path(config.project_root)
        self.target = Path(config.project_target_path)
        self.project = _read_live_project(manifest)
        self.policy = load_project_policy(self.root)
        self._adapter = adapter
        self._args = config.args
        self._manifest = manifest
        self._memory = Memory.load(self.target)
        self._memory.target = config.target_name
        self._state = self._read_state()
        self.evidence = LiveEvidence(
            self.project, config, manifest, warehouse, graph, self._memory, self._state
        )
        cached = {**(self._state.memory.traces if self._state else {}), **self._memory.traces}
        self.traces = Traces(self.project.dialect, self.policy.tracing, cached)
        recipes = Recipes(self.project, self.evidence.fingerprint, self.traces.basis)
        self._rows = RowKeeper(
            self.project, self._memory, recipes, self._state, self.evidence.described
        )
        self._rows.is_deferred = self._is_deferred
        self._rows.exists = lambda node: self._existing(node) is not None
        self._selected: set[str] = set()
        self._in_scope: set[str] = set()
        self._result: Result | None = None
        self.analysis = self._new_analysis()

    def _read_state(self) -> State | None:
        folder = getattr(self._args, "defer_state", None) or getattr(self._args, "state", None)
        if not folder or not (self.root / folder / "manifest.json").exists():
            return None
        return State(self.root / folder, self.policy)

    def _new_analysis(self) -> Analysis:
        self._result = None
        return Analysis(self.project, self.policy, self.evidence, self.traces, self._rows.history())

    def result(self) -> Result:
        if self._result is None:
            self._result = self.analysis.result()
            self._save()
        return self._result

    def connect(self, selected: Iterable[str], whole_project: bool) -> None:
        """From here on, the selection's ancestors may be compiled and inspected."""
        nodes = self.project.nodes
        self._selected = set(selected) & nodes.keys()
        self._in_scope = _with_ancestors(self.project, self._selected)
        self.evidence.compilable = self._in_scope
        self.evidence.selected = self._selected
        if self._args.which not in ("generate", "clone"):
            self._rows.replaced |= {each for each in self._selected if not nodes[each].keeps_rows}
        self.evidence.inspectable = {
            node.id
            for node in nodes.values()
            if node.is_leaf
            and (
                node.id in self._in_scope
                or ((whole_project or self._state) and not is_external(node.relation))
            )
        }
        self.analysis = self._new_analysis()

    def consult(self, audited: Callable[[Node, Versions], RowRecord | None]) -> None:
        """Adds the audit table to what is known of stored rows. Call it before `connect`."""
        self._rows.audited = audited

    def stored_rows(self, node: Node) -> RowRecord | None:
        return self._memory.recall_rows(node)

    def reinspect(self, nodes: Iterable[Node]) -> None:
        """For relations whose columns only the warehouse can list, once they are built."""
        self.evidence.inspect(nodes)
        self.analysis = self._new_analysis()

    def take_sql(self, live: Any, late: bool = False) -> bool:
        """False when the node was seen before, as each batch of a microbatch model is."""
        if self.evidence.is_fresh(live.unique_id):
            return False
        inlined = [self._manifest.nodes[cte.id] for cte in live.extra_ctes]
        new = [each for each in (*inlined, live) if not self.evidence.is_fresh(each.unique_id)]
        # A hard-coded name or a route of the policy can have a node traced ahead of its turn.
        early = [
            self.project.nodes[e.unique_id]
            for e in new
            if e.unique_id in self.analysis.tracing.shapes
        ]
        assumed = self._sql_of(early)
        for each in new:
            self.evidence.take_sql(each)
        if not late and self._starts_afresh(self.project.nodes[live.unique_id]):
            self._rows.replaced.add(live.unique_id)
        has_old_rows = any(self.analysis.history.held(node.id) for node in early)
        if has_old_rows or assumed != self._sql_of(early):
            self.analysis = self._new_analysis()
        return True

    def _sql_of(self, nodes: list[Node]) -> list[str | None]:
        return [found and found.sql for found in map(self.evidence.compiled, nodes)]

    def _starts_afresh(self, node: Node) -> bool:
        """`compile` shows what a build would give. `docs generate` shows what is there."""
        if self._args.which == "generate":
            return False
        if not node.keeps_rows:
            return True
        refresh = node.config.get("full_refresh")
        if refresh is None:
            refresh = getattr(self._args, "full_refresh", False)
        if refresh and node.kind is not Kind.SNAPSHOT:
            return True
        if node.id not in self._in_scope:
            return False
        existing = self._existing(node)
        return existing is None or bool(existing.is_view)

    def _existing(self, node: Node) -> Any:
        """dbt has listed the project's schemas already, so this rarely costs a query."""
        database, schema, identifier, _ = node.relation
        return self._adapter.get_relation(database or None, schema, identifier)

    def _is_deferred(self, node: Node) -> bool:
        if not getattr(self._args, "defer", False) or node.id in self._selected:
            return False
        if getattr(self._args, "favor_state", False):
            return True
        if node.id in self._in_scope:
            return self._existing(node) is None
        return self._memory.recall_rows(node) is None

    def conclude(self, built: set[str], whole: set[str]) -> None:
        """Looks at the warehouse once more. `whole` are those built without a failed batch."""
        nodes = self.project.nodes
        if self._args.which == "clone":
            self._rows.cloned, built = built, set()
        if self._args.which != "compile":
            self._rows.replaced &= whole
        known = {each for each, found in self.evidence.described.items() if found}
        wanted = (self.evidence.inspectable - known) | built
        self.evidence.inspect(nodes[each] for each in sorted(wanted))
        self.analysis = self._new_analysis()
        # Only the warehouse can list the columns of a model whose SQL does not.
        unlisted = [
            nodes[each]
            for each in sorted(self._in_scope - self.evidence.described.keys())
            if not nodes[each].is_ephemeral and self.analysis.tracing.shape(each).table.open
        ]
        if unlisted:
            self.evidence.inspect(unlisted)
            self.analysis = self._new_analysis()
        self._result = self.analysis.result()
        self.note_build(built)

    def note_build(self, built: set[str]) -> None:
        self._rows.note_build(self.analysis, built)
        self._save()

    def _save(self) -> None:
        self.evidence.remember(self.analysis.tracing.explains)
        self._memory.traces = self.traces.to_store()
        self._memory.exceptions = self._rows.exceptions(previewed=self._args.which == "compile")
        self._memory.save(self.target)


def _read_live_project(manifest: Any) -> Project:
    def entry(node: Any) -> dict[str, Any]:
        if node.resource_type != "test":
            return dict(node.to_dict(omit_none=False))
        # Tests are many, and little of each is read.
        metadata = getattr(node, "test_metadata", None)
        fields = {
            name: getattr(node, name, None) for name in ("name", "column_name", "attached_node")
        }
        return {**fields, "test_metadata": metadata and vars(metadata)}

    sections = {
        name: {key: entry(node) for key, node in getattr(manifest, name).items()}
        for name in ("nodes", "sources", "groups", *CONSUMER_SECTIONS)
    }
    return read_project({"metadata": vars(manifest.metadata), **sections})


def _with_ancestors(project: Project, node_ids: set[str]) -> set[str]:
    found, pending = set(node_ids), list(node_ids)
    while pending:
        new = set(project.nodes[pending.pop()].parents) - found
        found |= new
        pending += new
    return found
