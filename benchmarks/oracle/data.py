"""The tables that the queries read, and the markers in them.

A marker is made of characters that no other cell has. So each character in a result names the cell
that it came from, even after the text was cut, reversed or joined to another.
"""

import random
from collections import Counter
from collections.abc import Iterable
from itertools import islice

TEXT, NUMBER, LIST, STRUCT, STRUCTS = "text", "number", "list", "struct", "structs"
TYPES = {
    TEXT: "varchar",
    NUMBER: "integer",
    LIST: "varchar[]",
    STRUCT: "struct(city varchar, zip varchar)",
    STRUCTS: "struct(city varchar, zip varchar)[]",
}
TABLES = {
    "people": {
        "id": TEXT,
        "name": TEXT,
        "email": TEXT,
        "age": NUMBER,
        "tags": LIST,
        "home": STRUCT,
    },
    "orders": {"id": TEXT, "code": TEXT, "note": TEXT, "total": NUMBER, "stops": STRUCTS},
    "visits": {"note": TEXT, "id": TEXT, "email": TEXT, "ward": TEXT, "age": NUMBER},
}
INPUT_SCHEMA = {
    table: {name: TYPES[kind] for name, kind in columns.items()}
    for table, columns in TABLES.items()
}
INPUTS = [f"{table}.{name}" for table, columns in TABLES.items() for name in columns]
ROWS = 5
# Like a calendar, it has one row for every marker. Queries read it only through an equality, so a
# marker that shows in its column has come from the other side.
LOOKUP = "lookup"
SCHEMA = {**INPUT_SCHEMA, LOOKUP: {"word": TYPES[TEXT]}}

_MARKER_LENGTH = 12
_MARKERS_PER_COLUMN = 40
_FIRST_CHARACTER = 0x4E00  # CJK ideographs: plenty, and without letter case


def cells(column: str, changed: bool) -> list[str]:
    """A column's values, as SQL. Changing it moves its nulls and alters the rest."""
    table, name = column.split(".")
    start = INPUTS.index(column) * _MARKERS_PER_COLUMN + changed * _MARKERS_PER_COLUMN // 2
    fresh = (f"'{_marker(number)}'" for number in range(start, start + _MARKERS_PER_COLUMN // 2))
    rng = random.Random(column)

    def struct(city: str) -> str:
        return f"{{'city': {city}, 'zip': {next(fresh)}}}"

    # Every column shares 'p' and 'q', so that joins and conditions match some rows.
    texts = ["'p'", "'q'", *islice(fresh, 2)]
    kind = TABLES[table][name]
    if kind == TEXT:
        values = texts
    elif kind == NUMBER:
        values = ["1", "2", *(str(rng.randrange(3, 9) + 7 * changed) for _ in range(2))]
    elif kind == STRUCT:
        values = [struct(text) for text in texts]
    elif kind == LIST:
        values = [f"[{text}, {next(fresh)}]" for text in texts[1:]] + [f"[{texts[0]}]"]
    else:
        values = [f"[{struct(text)}, {struct(next(fresh))}]" for text in texts]
    values.append("null")
    rng.shuffle(values)
    return values[2:] + values[:2] if changed else values


def all_markers() -> list[str]:
    return [_marker(number) for number in range(len(INPUTS) * _MARKERS_PER_COLUMN)]


def _marker(number: int) -> str:
    first = _FIRST_CHARACTER + number * _MARKER_LENGTH
    return "".join(map(chr, range(first, first + _MARKER_LENGTH)))


def characters_shown(values: Iterable[str]) -> dict[str, int]:
    """For each input column, the most characters of one of its markers that one value shows."""
    shown: dict[str, int] = {}
    for value in set(values):
        offsets = (ord(character) - _FIRST_CHARACTER for character in set(value))
        markers = Counter(offset // _MARKER_LENGTH for offset in offsets if offset >= 0)
        for marker, count in markers.items():
            column = INPUTS[marker // _MARKERS_PER_COLUMN]
            shown[column] = max(count, shown.get(column, 0))
    return shown
