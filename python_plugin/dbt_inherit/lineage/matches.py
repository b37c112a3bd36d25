"""A key that a join or a filter sets equal to something shows that thing's value.

After `people left join calendar on birth_date = day`, `day` is a birth date.
"""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sqlglot import exp

from dbt_inherit.lineage.dialects import UNITS
from dbt_inherit.lineage.equalities import columns_of, equal_sides, tests_of
from dbt_inherit.lineage.key_columns import Key, add_inputs, find_key
from dbt_inherit.lineage.key_values import Reader, reader, select_item, shown_by
from dbt_inherit.lineage.parsing import Untraceable
from dbt_inherit.lineage.scope import Scope, Source
from dbt_inherit.lineage.values import CONSTANT, DERIVED, Value, one_of, through
from dbt_inherit.model.transformation import PROTECTION, net


class _Link(NamedTuple):
    key: Key
    own: Reader
    other: Reader
    exact: bool  # the key itself is compared, and not something made of it
    optional: bool  # the key is on the side of an outer join that is null without a match


class Matches:
    """The equalities of one FROM clause and its WHERE."""

    def __init__(self, scope: Scope, enter: Callable[[exp.Select, Scope], Scope]) -> None:
        self._scope = scope
        self._enter = enter
        self._links: list[_Link] = []
        self._pairs = 0

    def add_condition(
        self,
        condition: exp.Expr,
        optional: Container[Source] | None = None,
        inner: Scope | None = None,
    ) -> None:
        """In an outer join only the `optional` tables depend on the match.

        `inner` has the tables of a semi join or an EXISTS, which only the condition can read.
        """
        for test in tests_of(condition):
            if isinstance(test, exp.Exists) and inner is None:
                self._add_exists(test.this.unnest(), optional)
            for one, other in equal_sides(test):
                self._pairs += 1
                self._add_side(one, other, optional, inner or self._scope)
                self._add_side(other, one, optional, inner or self._scope)

    def add_shared(
        self, name: str, takers: Sequence[Source], givers: Sequence[Source], optional: bool
    ) -> None:
        """One direction of a USING key."""
        self._pairs += 1
        lower = name.lower()
        takers = [
            table
            for taker in takers
            for table in taker.with_nested()
            if table is taker or lower in table.relation.index
        ]
        own, other = partial(_read, takers, name), partial(_read, givers, name)
        self._add(_Link(Key(name, takers, False), own, other, True, optional))

    def settle(self) -> None:
        """After `a = b` and `b = c`, `a` has yet to get the inputs of `c`."""
        links, changed = self._links, self._pairs > 1
        while changed:
            links.reverse()  # so that a chain takes two rounds, whichever way it runs
            changed = sum(map(self._follow, links)) > 0
        self._links, self._pairs = [], 0

    def _add_exists(self, query: exp.Expr, optional: Container[Source] | None) -> None:
        if isinstance(query, exp.Select) and (where := query.args.get("where")):
            try:
                inner = self._enter(query, self._scope)
            except Untraceable:  # the tables are not known, but the outer keys still are
                inner = self._scope.child()
            self.add_condition(where.this, optional, inner)

    def _add_side(
        self, side: exp.Expr, other: exp.Expr, optional: Container[Source] | None, inner: Scope
    ) -> None:
        by_position = isinstance(side, exp.Tuple) and isinstance(other, exp.Query)
        for at, part in enumerate(side.expressions if by_position else [side]):
            read = None
            for column, key, exact in self._keys(part, inner):
                if optional is not None and not any(table in optional for table in key.holders):
                    continue
                if read is None:
                    read = reader(other, inner, at) if by_position else shown_by(part, other, inner)
                own = partial(self._scope.value, column)
                self._add(_Link(key, own, read, exact, optional is not None))

    def _keys(self, side: exp.Expr, inner: Scope) -> Iterator[tuple[exp.Column, Key, bool]]:
        scope = self._scope
        for written in columns_of(side):
            if inner is not scope and _belongs_to(written, inner):
                continue
            aliased = select_item(written, scope)
            for column in columns_of(aliased) if aliased else [written]:
                exact = written is side.unnest() and (aliased is None or aliased is column)
                key = find_key(column, scope)
                if key is not None and (exact or _is_column(key)):
                    yield column, key, exact and key.whole

    def _add(self, link: _Link) -> None:
        # Rows that the query makes up, such as a date spine, stay clean in an inner join.
        if link.optional or link.own().inputs:
            self._links.append(link)
            self._follow(link)

    def _follow(self, link: _Link) -> bool:
        """Give the key what the other side shows and it does not. False when that is nothing."""
        known = link.own().inputs
        offered = (link.other() if link.exact else through(link.other(), DERIVED)).inputs
        self._scope.tracer.spend(10 + len(offered))
        new = {
            source: paths
            for source, paths in offered.items()
            if source not in known or PROTECTION[net(paths)] < PROTECTION[net(known[source])]
        }
        if not new:
            return False
        add_inputs(link.key, Value(new), self._scope)
        return link.own().inputs != known


def _read(tables: Sequence[Source], name: str) -> Value:
    return one_of([table.relation.get(name, name) or CONSTANT for table in tables])


def _is_column(key: Key) -> bool:
    """sqlglot reads the `day` of `my_date_add(day, 1, x)` as a column."""
    lower = key.name.lower()
    return not (key.bare and lower in UNITS) or any(lower in t.relation.index for t in key.holders)


def _belongs_to(column: exp.Column, scope: Scope) -> bool:
    first = column.parts[0].name.lower()
    if first in scope.by_alias or column.table.lower() in scope.by_alias:
        return True
    return any(first in source.relation.index for source in scope.sources)
