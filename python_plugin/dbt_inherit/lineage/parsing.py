"""SQL text to one query tree, within limits that keep the parser quick and on its stack."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sqlglot import exp
from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import Token, TokenType

from dbt_inherit.lineage.dialects import Rules

MAX_CHARACTERS = 5_000_000
MAX_NESTING = 100
# The parser backtracks, for some nestings exponentially. Real SQL makes under two nodes a token.
_NODES_PER_TOKEN = 10
_SPARE_NODES = 50_000

_T = TokenType
_VAR = _T.VAR  # most tokens are; looking up an enum member is slow
_OPENERS = frozenset({_T.L_PAREN, _T.L_BRACKET, _T.L_BRACE, _T.CASE})
_CLOSERS = frozenset({_T.R_PAREN, _T.R_BRACKET, _T.R_BRACE})
_NESTED_TYPES = frozenset({_T.ARRAY, _T.LIST, _T.MAP, _T.STRUCT, _T.NULLABLE, _T.OBJECT})
_PREFIXES = frozenset({_T.DASH, _T.PLUS, _T.TILDE, _T.PIPE_SLASH, _T.DPIPE_SLASH, _T.INTERVAL})
# For these the parser calls itself without a bracket, until a separator: `x -> y -> z`.
_CHAINS = frozenset(
    {_T.ARROW, _T.FARROW, _T.COLON_EQ, _T.WITH, _T.JOIN, _T.STRAIGHT_JOIN, _T.FROM, _T.NOT}
    | {_T.ANY, _T.ARRAY, _T.PARAMETER, _T.SUMMARIZE}
)
_PREFIX_WORDS = frozenset({"IF", "CONNECT_BY_ROOT"})
_SEPARATORS = frozenset(
    {_T.COMMA, _T.WHEN, _T.AND, _T.OR, _T.DPIPE, _T.UNION, _T.EXCEPT, _T.INTERSECT, _T.SEMICOLON}
    | {_T.ON, _T.USING, _T.CROSS, _T.NATURAL, _T.PIPE_GT}
)
_WATCHED = _OPENERS | _CLOSERS | _PREFIXES | _CHAINS | _SEPARATORS | {_T.END, _T.LT, _T.VAR}
_PREAMBLE = (exp.Set, exp.Use, exp.Pragma)
QUERIES = (exp.Select, exp.SetOperation, exp.Subquery, exp.Values, exp.Pivot)


class Untraceable(Exception):
    """The whole query cannot be traced. The message is one line, and quotes nothing of the SQL."""


_thread = threading.local()
logging.getLogger("sqlglot").addFilter(lambda _record: not getattr(_thread, "quiet", False))


@contextmanager
def quiet_sqlglot() -> Iterator[None]:
    """Drop sqlglot's warnings, which quote SQL, on this thread alone."""
    before = getattr(_thread, "quiet", False)
    _thread.quiet = True
    try:
        yield
    finally:
        _thread.quiet = before


def parse_query(sql: str, rules: Rules) -> exp.Expr:
    if len(sql) > MAX_CHARACTERS:
        raise Untraceable(f"the SQL is longer than {MAX_CHARACTERS:,} characters")
    statements = [
        statement
        for statement in _parse(sql, rules)
        if statement is not None and not isinstance(statement, exp.Semicolon)
    ]
    if not statements:
        raise Untraceable("the SQL is empty")
    *preamble, query = statements
    if not all(_defines_no_data(statement) for statement in preamble):
        raise Untraceable("the SQL holds several statements")
    if not isinstance(query, QUERIES):
        raise Untraceable("the SQL is not a query")
    return query


def _defines_no_data(statement: exp.Expr) -> bool:
    function = isinstance(statement, exp.Create) and statement.kind == "FUNCTION"
    return (function or isinstance(statement, _PREAMBLE)) and not statement.find(exp.From)


def _parse(sql: str, rules: Rules) -> list[exp.Expr | None]:
    try:
        tokens = rules.dialect.tokenize(sql)
        _check_nesting(tokens)
        budget = _SPARE_NODES + _NODES_PER_TOKEN * len(tokens)
        return rules.dialect.parser(max_nodes=budget).parse(tokens, sql)
    except (Untraceable, RecursionError):
        raise
    except ParseError as error:
        if "Maximum number of AST nodes" in str(error):
            raise Untraceable("the SQL takes the parser too many steps") from None
        line = error.errors[0].get("line") if error.errors else None
        raise Untraceable("the SQL does not parse" + (f" at line {line}" if line else "")) from None
    except Exception:  # noqa: BLE001 - on odd SQL, sqlglot's function builders raise anything
        raise Untraceable("the SQL does not parse") from None


def _kind_at(tokens: list[Token], position: int) -> TokenType | None:
    return tokens[position].token_type if 0 <= position < len(tokens) else None


def _check_nesting(tokens: list[Token]) -> None:
    """Compiled sqlglot has no recursion limit: too deep a nesting would end the process."""
    if len(tokens) <= MAX_NESTING:
        return
    opened: list[tuple[TokenType, int, int]] = []  # each opener, with the depth and floor outside
    floor = depth = 0
    for position, token in enumerate(tokens):
        kind = token.token_type
        if kind not in _WATCHED:
            continue
        if kind is _VAR:
            if token.text.upper() not in _PREFIX_WORDS:
                continue
            depth += _kind_at(tokens, position + 1) is not _T.L_PAREN
        elif kind in _SEPARATORS:
            depth = floor
        elif kind in _OPENERS:
            chained = kind is _T.L_BRACKET and _T.R_BRACKET in (
                _kind_at(tokens, position - 1),
                _kind_at(tokens, position - 3)
                if _kind_at(tokens, position - 2) is _T.DOT
                else None,
            )
            opened.append((kind, depth + chained, floor))  # a[1][2] and a[1].b[2] nest too
            floor = depth = depth + 1
        elif kind in _CLOSERS or kind is _T.END:
            # END is also a legal column name.
            if opened and (kind is not _T.END or opened[-1][0] is _T.CASE):
                _, depth, floor = opened.pop()
        elif kind is _T.LT:
            depth += _kind_at(tokens, position - 1) in _NESTED_TYPES
        elif kind in _PREFIXES:
            depth += _kind_at(tokens, position - 1) in _PREFIXES
        else:
            depth += 1
        if depth > MAX_NESTING:
            raise Untraceable(f"the SQL is nested more than {MAX_NESTING} levels deep")
