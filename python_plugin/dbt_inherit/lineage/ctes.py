"""Common table expressions, recursive ones included."""

from functools import partial

from sqlglot import exp

from dbt_inherit.lineage.names import with_unique_names
from dbt_inherit.lineage.parsing import Untraceable
from dbt_inherit.lineage.scope import Cte, Scope
from dbt_inherit.lineage.tables import renamed, table_relation
from dbt_inherit.lineage.values import Field, Relation, side_by_side

# A recursive CTE needs one round for each column that a value moves through.
MAX_ROUNDS = 200


def enter_with(node: exp.Expr, outer: Scope) -> Scope:
    """The scope that has the node's CTEs in it. Each is traced once, however often it is read."""
    clause = node.args.get("with_")
    if clause is None:
        return outer
    scope = outer.child()
    recursive = bool(clause.args.get("recursive"))
    entries = [(scope.rules.key(d.args["alias"].this), d, Cte()) for d in clause.expressions]
    for key, definition, cte in entries:
        cte.pending = partial(_define, cte, definition, clause, scope)
        if recursive and scope.rules.family != "duckdb":  # it may be read before it is written
            scope.ctes[key] = cte
    for key, _, cte in entries:
        scope.ctes[key] = cte
        if cte.pending is not None:
            cte.pending()
    return scope


def _define(cte: Cte, definition: exp.CTE, clause: exp.With, scope: Scope) -> None:
    cte.pending = None
    boundary = scope.tracer.boundaries.get(definition.alias.lower())
    if boundary is not None:
        cte.relation = table_relation(boundary)
        return
    if definition.args.get("scalar"):  # ClickHouse's `with md5(ssn) as key`
        raise Untraceable("a WITH clause names an expression")
    names = definition.args["alias"].args.get("columns") or ()

    def traced(query: exp.Expr, scope: Scope = scope) -> Relation:
        return with_unique_names(renamed(scope.query(query), names, scope), scope.rules)

    body = definition.this.unnest()
    may_recur = clause.args.get("recursive") or scope.rules.implicit_recursion
    own_name = definition.alias.lower()
    if not (may_recur and isinstance(body, exp.Union) and _reads_itself(body, own_name)):
        cte.relation = traced(definition.this)
        return
    anchor = body.this
    while isinstance(anchor, exp.Union) and _reads_itself(anchor, own_name):
        anchor = anchor.this
    cte.relation = traced(anchor, enter_with(body, scope))
    for _ in range(MAX_ROUNDS):
        before = cte.relation
        scope.tracer.spend(1000)  # recursive CTEs inside each other multiply their rounds
        cte.relation = traced(definition.this)
        if _state(cte.relation) == _state(before):
            break
    else:
        raise Untraceable(f"a recursive CTE does not settle in {MAX_ROUNDS} rounds")
    if clause.args.get("search"):
        reason = "SEARCH or CYCLE adds columns to a recursive CTE"
        added = scope.tracer.guess(reason, cte.relation.everything())
        cte.relation = side_by_side([cte.relation, Relation(unnamed=added)])


def _reads_itself(union: exp.Union, name: str) -> bool:
    """Whether a branch after the first names the CTE. In the first, the name is a table's."""
    node: exp.Expr = union
    while isinstance(node, exp.Union):
        tables = node.expression.find_all(exp.Table)
        if any(table.name.lower() == name and table.db in ("", "recurring") for table in tables):
            return True
        node = node.this
    return False


def _state(relation: Relation) -> object:
    def of_column(column: Field) -> object:
        value = column.value
        return column.name, value.inputs, value.fields and _state(value.fields)

    unnamed = relation.unnamed and relation.unnamed.inputs
    return [of_column(column) for column in relation.columns], set(relation.rests), unnamed
