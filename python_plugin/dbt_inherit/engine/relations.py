"""Finds the node behind a table name in SQL."""

import re
from collections import defaultdict

from dbt_inherit.model.project import Compiled, Node, Project, Relation

EPHEMERAL_PREFIX = "__dbt__cte__"
_QUOTED = re.compile(r""""[^"]*"|`[^`]*`|\[[^\]]*\]""")
_Candidate = tuple[str, Relation]


class RelationIndex:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_identifier: dict[str, list[_Candidate]] = defaultdict(list)
        for node_id, node in sorted(project.nodes.items()):
            if not node.is_ephemeral:
                self._by_identifier[node.relation.identifier.lower()].append(
                    (node_id, node.relation)
                )

    def declared(self, node: Node, compiled: Compiled) -> list[_Candidate]:
        """What the node may call itself and its parents."""
        nodes = self._project.nodes
        today = [(each, _as_read(nodes[each])) for each in (*node.parents, node.id)]
        return [each for each in dict.fromkeys((*compiled.relations, *today)) if each[0] in nodes]

    def find(self, name: tuple[str, ...], declared: list[_Candidate]) -> list[str]:
        """A hard-coded name that leaves out its schema may be any of several nodes."""
        *qualifiers, last = map(str.lower, name)
        if exact := [
            each
            for each in declared
            if _same(last, each[1].identifier) and _is_within(qualifiers, each[1])
        ]:
            return [max(exact, key=lambda each: name[-1] == each[1].identifier)[0]]
        if last.endswith("*"):
            groups = [
                each for key, each in self._by_identifier.items() if key.startswith(last[:-1])
            ]
        else:
            groups = [self._by_identifier.get(last, [])]
        by_relation = {
            relation.key: node_id
            for group in groups
            for node_id, relation in group
            if _is_within(qualifiers, relation)
        }
        return list(by_relation.values())


def _as_read(node: Node) -> Relation:
    if node.is_ephemeral:
        return Relation("", "", EPHEMERAL_PREFIX + node.relation.identifier)
    return node.relation


def _is_within(qualifiers: list[str], relation: Relation) -> bool:
    return all(map(_same, reversed(qualifiers), (relation.schema, relation.database)))


def _same(written: str, part: str) -> bool:
    return not written or not part or written == part.strip('"`').lower()


def name_external_sources(sql: str, declared: list[_Candidate]) -> tuple[str, list[_Candidate]]:
    """DuckDB renders some sources as `'file.csv'` or `read_parquet(...)`. Names them plainly."""
    named = []
    for index, (node_id, relation) in enumerate(declared):
        if is_external(relation):
            stand_in = f"__dbt_inherit_source_{index}"
            sql = sql.replace(relation.rendered, stand_in)
            named.append((node_id, Relation("", "", stand_in)))
    return sql, declared + named


def is_external(relation: Relation) -> bool:
    bare = _QUOTED.sub("", relation.rendered)
    return "(" in bare or "'" in bare
