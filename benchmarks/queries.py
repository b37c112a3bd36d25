"""Writes models in the style of dbt's guide: import CTEs, logic CTEs, `select * from final`."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from benchmarks.tables import KEY, Column, Table


class Expression(NamedTuple):
    sql: str
    labelled_by: str  # which of the operands `a` and `b` pass their label on


_COPY = Expression("{a}", "a")
_CLEANING = (
    Expression("lower(trim({a}))", "a"),
    Expression("cast({a} as varchar)", "a"),
    Expression("nullif({a}, '')", "a"),
)
_LOGIC = (
    Expression("coalesce({a}, {b}, 'unknown')", "ab"),
    Expression("{a} || ' ' || {b}", "ab"),
    Expression("md5(coalesce(cast({a} as varchar), '') || '-' || coalesce({b}, ''))", "ab"),
    Expression("'***' || right({a}, 4)", "a"),
    # `a` is a value too: as a mere condition it would lose its label under a later `sum`.
    Expression("case when {a} in ('new', 'open') then {b} else {a} end", "ab"),
    Expression("lag({a}) over (order by {b})", "a"),
    Expression("cast(row_number() over (partition by {a} order by {b} desc) as varchar)", ""),
)
_AGGREGATES = (
    Expression("max({a})", "a"),
    Expression("string_agg(distinct {a}, ', ')", "a"),
    Expression("cast(sum(try_cast({a} as decimal(18, 2))) as varchar)", "a"),
    Expression("cast(count(distinct {a}) as varchar)", ""),
)

_Operand = tuple[str, Column]  # how the SQL refers to a column, and the column


def staging(name: str, source: Table, random: Random) -> Table:
    operands = [(column.name, column) for column in source.columns]
    items, columns = _select_list(name, operands, operands, _CLEANING, 0.6, random)
    body = _select([KEY, *items], "source")
    return _model(name, columns, {"source": source}, body)


def join(name: str, parents: Sequence[Table], width: int, random: Random) -> Table:
    imports = {parent.name: parent for parent in parents}
    operands = [(f"{p.name}.{column.name}", column) for p in parents for column in p.columns]
    chosen = random.choices(operands, k=width)
    items, columns = _select_list(name, chosen, operands, _LOGIC, 0.65, random)
    first, *others = imports
    joins = "".join(f"\n    left join {each} on {each}.{KEY} = {first}.{KEY}" for each in others)
    rest = f"{first}{joins}\n    where {random.choice(operands)[0]} is not null"
    return _model(name, columns, imports, _select([f"{first}.{KEY}", *items], rest))


def rollup(name: str, parents: Sequence[Table], width: int, random: Random) -> Table:
    parent = parents[0]
    operands = [(column.name, column) for column in parent.columns]
    chosen = random.choices(operands, k=max(1, width // 2))
    items, columns = _select_list(name, chosen, operands, _AGGREGATES, 0, random)
    body = _select([KEY, *items], f"{parent.name}\n    group by 1")
    return _model(name, columns, {parent.name: parent}, body)


def union(name: str, parents: Sequence[Table], width: int, random: Random) -> Table:
    branches = {parent.name: random.choices(parent.columns, k=width) for parent in parents}
    columns = [
        Column(f"{name}_c{index}", frozenset().union(*(each.origins for each in stacked)))
        for index, stacked in enumerate(zip(*branches.values(), strict=True))
    ]
    body = "\n    union all\n".join(
        _select(
            [KEY, *(f"{a.name} as {b.name}" for a, b in zip(own, columns, strict=True))],
            # The key stays unique, or later joins would multiply the rows.
            f"{cte}\n    where cast({KEY} as integer) % {len(branches)} = {index}",
        )
        for index, (cte, own) in enumerate(branches.items())
    )
    return _model(name, columns, {parent.name: parent for parent in parents}, body)


def _select_list(
    table: str,
    chosen: Sequence[_Operand],
    operands: Sequence[_Operand],
    expressions: Sequence[Expression],
    copies: float,
    random: Random,
) -> tuple[list[str], list[Column]]:
    """One item for each chosen operand. The share `copies` of them are plain renames."""
    items, columns = [], []
    for index, a in enumerate(chosen):
        expression = _COPY if random.random() < copies else random.choice(expressions)
        used = {"a": a, "b": random.choice(operands)}
        origins = frozenset().union(*(used[each][1].origins for each in expression.labelled_by))
        columns.append(Column(f"{table}_c{index}", origins))
        items.append(f"{expression.sql.format(a=a[0], b=used['b'][0])} as {columns[-1].name}")
    return items, columns


def _select(items: Sequence[str], rest: str) -> str:
    return "    select\n        " + ",\n        ".join(items) + f"\n    from {rest}"


def _model(name: str, columns: Sequence[Column], imports: dict[str, Table], body: str) -> Table:
    ctes = [f"{cte} as (\n    select * from {table.relation}\n)" for cte, table in imports.items()]
    sql = "with " + ",\n\n".join([*ctes, f"final as (\n{body}\n)"]) + "\n\nselect * from final"
    return Table(name, tuple(columns), sql, tuple(imports.values()))
