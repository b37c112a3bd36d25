"""A select list to its columns."""

import re

from sqlglot import exp

from dbt_inherit.lineage.names import made_up_name, own_name
from dbt_inherit.lineage.scope import Scope
from dbt_inherit.lineage.shapes import fields_of
from dbt_inherit.lineage.stars import (
    column_regex,
    dropping,
    expand_filtered_star,
    expand_star,
    is_filtered_star,
    is_star,
    matching_columns,
)
from dbt_inherit.lineage.table_functions import generated_columns
from dbt_inherit.lineage.values import Field, Relation, Value, one_of, side_by_side, without
from dbt_inherit.model.transformation import settle


def project(select: exp.Select, scope: Scope) -> Relation:
    tracer, rules = scope.tracer, scope.rules
    parts: list[Relation] = []
    plain: list[Field] = []
    unnamed = 0
    for position, item in enumerate(select.expressions):
        alias = item.args["alias"] if type(item) is exp.Alias else None
        node = item if alias is None else item.this
        is_column = type(node) is exp.Column and type(node.this) is exp.Identifier
        several = None if is_column else _several_columns(node, alias, scope)
        if several is not None:
            parts += [Relation(plain), several] if plain else [several]
            plain = []
            continue
        value = scope.value(node)
        if tracer.has_masks:
            value = _settled(value, tracer.options.mask_length)
        if not is_column:
            tracer.spend(1 + len(value.inputs))
        name = alias or (node.this if is_column else own_name(node, rules))
        if name is not None:
            plain.append(Field(name.name, value, rules.key(name)))
        elif picked := _picked_by_position(node, scope):
            plain.append(picked)
        else:
            plain.append(Field(made_up_name(node, position, unnamed, rules), value))
            unnamed += 1
        if alias is not None:
            lower = alias.name.lower()
            earlier = scope.aliases.get(lower)
            scope.aliases[lower] = value if earlier is None else one_of([earlier, value])
    relation = side_by_side([*parts, Relation(plain)] if plain or not parts else parts)
    if excluded := select.args.get("exclude"):  # Redshift's, after the whole list
        relation = dropping(relation, {name.name.lower() for name in excluded})
    if select.args.get("kind") == "VALUE" and len(relation.columns) == 1:
        return fields_of(relation.columns[0].value, rules) or relation
    return _with_shadowed(relation) if relation.rests and rules.family == "duckdb" else relation


def _picked_by_position(node: exp.Expr, scope: Scope) -> Field | None:
    if isinstance(node, exp.PositionalColumn) and not scope.join_keys:
        columns = scope.star()
        if 0 < int(node.name) <= columns.placed:
            return columns.columns[int(node.name) - 1]
    return None


def _settled(value: Value, mask_length: int) -> Value:
    inputs = {source: settle(paths, mask_length) for source, paths in value.inputs.items()}
    return Value(inputs, value.type, value.fields, value.depth)


def _with_shadowed(relation: Relation) -> Relation:
    """In `select *, md5(ssn) as ssn` over an open table, DuckDB's `ssn` is the star's."""
    shadowed = [
        Field(column.name, Value({(table, name): rest.paths}))
        for column in relation.columns[relation.placed :]
        if column.key is not None and len(relation.index[column.name.lower()]) == 1
        for rest in relation.rests
        for table, name in column.value.inputs
        if table == rest.table and name.lower() == column.key and column.key not in rest.excluded
    ]
    if not shadowed:
        return relation
    columns, placed = relation.columns, relation.placed
    rests = without(relation.rests, [column.name.lower() for column in shadowed])
    columns = [*columns[:placed], *shadowed, *columns[placed:]]
    return Relation(columns, rests, relation.unnamed, relation.stale, placed)


def _several_columns(node: exp.Expr, alias: exp.Expr | None, scope: Scope) -> Relation | None:
    """The columns of an item that can make more than one, or None for any other item."""
    if type(node) is exp.Cast and not scope.tracer.has_columns_macro:
        return None
    if is_star(node):
        if alias is None:
            return expand_star(node, scope)
        if scope.rules.family == "duckdb":
            return _renamed(expand_star(node, scope), alias, None)
    if is_filtered_star(node):
        return _renamed(expand_filtered_star(node, scope), alias, None)
    if scope.tracer.has_columns_macro and (macro := _columns_macro(node)):
        return _for_each_column(node, macro, alias, scope)
    return generated_columns(node, alias, scope)


def _columns_macro(node: exp.Expr) -> exp.Columns | None:
    for inner in node.walk(prune=lambda inner: isinstance(inner, exp.Query)):
        if isinstance(inner, exp.Columns) and not inner.args.get("unpack"):
            return inner
    return None


def _for_each_column(
    node: exp.Expr, macro: exp.Columns, alias: exp.Expr | None, scope: Scope
) -> Relation:
    matched = matching_columns(macro, scope)
    if node is macro:
        return _renamed(matched, alias, column_regex(macro.this))

    def applied_to(value: Value) -> Value:
        scope.each_column = value
        result = scope.value(node)
        scope.each_column = None
        scope.tracer.spend(1 + len(result.inputs))
        return result

    columns = [column._replace(value=applied_to(column.value)) for column in matched.columns]
    unnamed = applied_to(matched.everything(len(columns))) if matched.open else None
    made = Relation(columns, unnamed=unnamed, placed=matched.placed)
    return _renamed(made, alias, column_regex(macro.this))


def _renamed(relation: Relation, alias: exp.Expr | None, regex: re.Pattern[str] | None) -> Relation:
    r"""Apply an alias such as "\1_key" to each column."""
    if alias is None:
        return relation

    def new_name(old: str) -> str:
        match = regex.search(old) if regex else None
        groups = dict(enumerate([old, *(match.groups("") if match else ())]))
        return re.sub(r"\\(\d)", lambda group: groups.get(int(group[1]), ""), alias.name) or old

    columns = [Field(new_name(column.name), column.value) for column in relation.columns]
    unnamed = relation.everything(len(columns)) if relation.open else None
    return Relation(columns, unnamed=unnamed, placed=relation.placed)
