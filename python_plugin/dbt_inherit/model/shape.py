"""The columns of one node and where each comes from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dbt_inherit.model.lineage import Coverage, Input, Rest, Table, TracedColumn

# Stands for the columns of an open relation that nobody has named.
UNLISTED = ""


class ColumnRef(NamedTuple):
    node: str
    column: str


class Spellings:
    """Finds a name in any letter case. An exact match wins."""

    def __init__(self, names: Iterable[str]) -> None:
        exact = {name: name for name in names}
        self._names = {name.lower(): name for name in reversed(exact)} | exact

    def find(self, name: str) -> str | None:
        return self._names.get(name) or self._names.get(name.lower())


@dataclass(frozen=True)
class Shape:
    table: Table  # as SQL sees it
    columns: Mapping[str, TracedColumn]  # by the name that people see: YAML's, where it is listed
    rest: tuple[Rest, ...] = ()
    unnamed: tuple[Input, ...] = ()  # inputs of any column that is not in `columns`
    coverage: Coverage = Coverage.COMPLETE
    gaps: tuple[str, ...] = ()
    seen: bool = True  # False when its SQL was not at hand

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self.columns)

    @cached_property
    def refs(self) -> tuple[ColumnRef, ...]:
        return tuple(ColumnRef(self.table.key, name) for name in self.columns)

    def inputs_of(self, name: str) -> tuple[Input, ...]:
        column = self.columns.get(name)
        return column.inputs if column else unlisted_inputs(name, self.rest, self.unnamed)


def unlisted_inputs(
    name: str, rest: tuple[Rest, ...], unnamed: tuple[Input, ...]
) -> tuple[Input, ...]:
    passed = (star for star in rest if name.lower() not in star.excluded)
    return (*(Input(star.table, name, star.paths) for star in passed), *unnamed)
