"""What earlier runs learned, kept in the target folder."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dbt_inherit.artifacts.fingerprints import Fingerprint
from dbt_inherit.model.project import Compiled, Inventory, Node, Relation
from dbt_inherit.outputs.files import write_atomically

FILE_NAME = "dbt_inherit_cache.json"
_FORMAT = 1


def _checksum(body: bytes) -> bytes:
    return b'{"format":%d,"checksum":"%s",' % (_FORMAT, hashlib.sha256(body).hexdigest().encode())


@dataclass
class Memory:
    sql: dict[str, Any] = field(default_factory=dict)
    columns: dict[str, Any] = field(default_factory=dict)
    traces: dict[str, Any] = field(default_factory=dict)
    # Nodes whose SQL was compiled with other vars than the last run had. Only dbt can tell.
    outdated: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, folder: Path) -> "Memory":
        """A file that is missing, damaged or of another format is no memory."""
        try:
            head, _, body = (folder / FILE_NAME).read_bytes().partition(b"\n")
        except OSError:
            return cls()
        return cls(**json.loads(b"{" + body)) if head == _checksum(body) else cls()

    def save(self, folder: Path) -> None:
        body = json.dumps(vars(self), separators=(",", ":")).encode().removeprefix(b"{")
        write_atomically(folder / FILE_NAME, _checksum(body) + b"\n" + body)

    def remember_sql(self, node: Node, fingerprint: Fingerprint, compiled: Compiled) -> None:
        self.sql[node.id] = [*fingerprint, compiled.sql, compiled.relations]

    def recall_sql(self, node: Node, fingerprint: Fingerprint) -> Compiled | None:
        if node.id not in self.sql:
            return None
        code, context, sql, relations = self.sql[node.id]
        same_context = (
            context == fingerprint.context if fingerprint.context else node.id not in self.outdated
        )
        if code != fingerprint.code or not same_context:
            return None
        return Compiled(sql, tuple((key, Relation(*each)) for key, each in relations), True)

    def remember_columns(self, node: Node, code: str, inventory: Inventory | None) -> None:
        if inventory is None:
            self.columns.pop(node.id, None)
        else:
            self.columns[node.id] = [node.relation.key, code, *inventory]

    def recall_columns(self, node: Node, code: str) -> Inventory | None:
        """An edited model's old columns say nothing, unless its table keeps them."""
        if node.id not in self.columns:
            return None
        relation, built_from, columns, complete = self.columns[node.id]
        edited = built_from != code and not node.is_leaf
        if relation != node.relation.key or (edited and not node.keeps_rows):
            return None
        return Inventory(tuple(map(tuple, columns)), complete and not edited)
