"""What a running dbt can tell about a node: its SQL and its real columns."""

import os
from collections.abc import Callable, Iterable
from copy import deepcopy
from pathlib import Path
from typing import Any

from dbt.compilation import Compiler

from dbt_inherit.artifacts.fingerprints import Context, Fingerprint, Fingerprints
from dbt_inherit.artifacts.manifest import read_relation
from dbt_inherit.artifacts.seed_header import seed_columns
from dbt_inherit.engine.memory import Memory
from dbt_inherit.engine.relations import is_external
from dbt_inherit.engine.state import State
from dbt_inherit.host import log
from dbt_inherit.host.jinja_graph import JinjaGraph
from dbt_inherit.host.warehouse import Described, Warehouse
from dbt_inherit.model.project import Compiled, Inventory, Kind, Node, Project


class LiveEvidence:
    def __init__(
        self,
        project: Project,
        config: Any,
        manifest: Any,
        warehouse: Warehouse,
        graph: JinjaGraph,
        memory: Memory,
        state: State | None,
    ) -> None:
        self._state = state
        self._project = project
        self._config = config
        self._manifest = manifest
        self._warehouse = warehouse
        self._graph = graph
        self._memory = memory
        context = Context(
            {**config.vars.to_dict(), **config.cli_vars}, os.environ, config.to_target_dict()
        )
        macros = ((macro.name, macro.macro_sql) for macro in manifest.macros.values())
        self._fingerprints = Fingerprints(macros, context)
        self._fingerprint: dict[str, Fingerprint] = {}
        self._fresh: dict[str, Compiled] = {}
        self.described: dict[str, Described | None] = {}
        # Both stay empty in a command that must not connect for our sake.
        self.compilable: set[str] = set()
        self.inspectable: set[str] = set()
        self.selected: set[str] = set()
        self._copied: dict[str, Compiled | None] = {}

    def fingerprint(self, node: Node) -> Fingerprint:
        if node.id not in self._fingerprint:
            self._fingerprint[node.id] = self._fingerprints.of(node, self._raw_code(node))
        return self._fingerprint[node.id]

    def _raw_code(self, node: Node) -> str:
        return "" if node.is_leaf else str(self._manifest.nodes[node.id].raw_code)

    def is_fresh(self, node_id: str) -> bool:
        return node_id in self._fresh

    def take_sql(self, live: Any) -> None:
        """Notes the SQL of a node that dbt has compiled, without the models inlined in it."""
        self._fresh[live.unique_id] = self._read_sql(live)

    def _read_sql(self, live: Any) -> Compiled:
        node = self._project.nodes[live.unique_id]
        relations = []
        for each in (*node.parents, node.id):
            if not self._project.nodes[each].is_ephemeral:
                relations.append((each, self._project.nodes[each].relation))
            if deferred := getattr(self._manifest.expect(each), "defer_relation", None):
                relations.append((each, read_relation(vars(deferred))))
        sql = (live.extra_ctes_injected and live._pre_injected_sql) or live.compiled_code
        compiled = Compiled(sql, tuple(relations))
        self._memory.remember_sql(node, self.fingerprint(node), compiled)
        return compiled

    def compiled(self, node: Node) -> Compiled | None:
        known = self._fresh.get(node.id) or self._copied.get(node.id)
        known = known or self._memory.recall_sql(node, self.fingerprint(node))
        if known is None and node.id not in self._copied and self._may_compile(node):
            known = self._copied[node.id] = self._compile(node)
        if known is None and self._state:
            return self._state.compiled(node, self.fingerprint(node))
        return known

    def _may_compile(self, node: Node) -> bool:
        """A selected model's `run_query` calls must run when dbt compiles it, and only then."""
        if node.id in self.selected:
            return not self._fingerprints.runs_queries(self._raw_code(node))
        return node.id in self.compilable

    def _compile(self, node: Node) -> Compiled | None:
        # On a copy, and without inlining, so that dbt's nodes and files stay as they are.
        copy = deepcopy(self._manifest.nodes[node.id])
        copy.extra_ctes_injected = False
        with self._graph.plain() as context:
            done = self._warehouse.attempt(
                f"compile {node.name}",
                lambda: Compiler(self._config)._compile_code(copy, self._manifest, context),
                log.debug,
            )
        return self._read_sql(copy) if done else None

    def inspect(self, nodes: Iterable[Node]) -> None:
        nodes = list(nodes)
        found = self._warehouse.describe(nodes)
        self.described.update({node.id: found.get(node.id) for node in nodes})

    def inventory(self, node: Node) -> Inventory | None:
        if node.id in self.inspectable and node.id not in self.described:
            self.inspect(self._beside(node))
        described = self.described.get(node.id)
        inventory = described.inventory if described else None
        if inventory is None:
            inventory = self._memory.recall_columns(node, self.fingerprint(node).code)
            if inventory is None and self._state:
                inventory = self._state.inventory(node, self.fingerprint(node))
            if inventory and node.id in self.described:
                # It is missing or hidden just now. That is no reason to drop a column or a tag.
                inventory = inventory._replace(complete=False)
        return self._with_header(node, inventory) if node.kind is Kind.SEED else inventory

    def remember(self, explained_by_sql: Callable[[str], bool]) -> None:
        """Leaves in memory what the command, and a run that cannot connect, will need."""
        memory, nodes = self._memory, self._project.nodes
        for node_id in list(nodes if self._state else self.described):
            node = nodes[node_id]
            # Most models' columns follow from their SQL, and a copy could only go stale.
            needed = node.is_leaf or not explained_by_sql(node_id)
            inventory = self.inventory(node) if needed else None
            memory.remember_columns(node, self.fingerprint(node).code, inventory)
        # Before anything is compiled, the state's SQL would stand in the way of today's.
        for node in nodes.values() if self._state and self.inspectable else ():
            if not node.is_leaf and node.id not in self._fresh and (known := self.compiled(node)):
                memory.remember_sql(node, self.fingerprint(node), known)
        memory.sql = {key: entry for key, entry in memory.sql.items() if key in nodes}
        memory.outdated = [
            key
            for key in memory.sql
            if not memory.recall_sql(nodes[key], self.fingerprint(nodes[key]))
        ]

    def _beside(self, node: Node) -> list[Node]:
        """One query answers for a whole schema."""
        others = (self._project.nodes[each] for each in self.inspectable - self.described.keys())
        return [node] + [
            other
            for other in others
            if other is not node
            and other.relation[:2] == node.relation[:2]
            and not is_external(other.relation)
        ]

    def _with_header(self, node: Node, inventory: Inventory | None) -> Inventory | None:
        """A seed's file names its columns before it is loaded."""
        path = Path(self._manifest.nodes[node.id].root_path or self._config.project_root, node.file)
        types = {name.lower(): type_ for name, type_ in (inventory.columns if inventory else ())}
        header = seed_columns(path, node.config.get("delimiter") or ",", types)
        if header is None:
            return inventory
        columns = tuple((name, types.get(name.lower(), "")) for name in header)
        described = self.described.get(node.id)
        in_file = {name.lower() for name, _ in columns}
        loaded = described.inventory.columns if described else ()
        return Inventory(columns + tuple(each for each in loaded if each[0].lower() not in in_file))
