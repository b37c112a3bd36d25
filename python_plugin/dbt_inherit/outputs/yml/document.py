"""A YAML file that is edited by changing its data. It knows nothing of dbt."""

import codecs
from typing import Any

import yaml

from dbt_inherit.outputs.yml.spans import LOADER, read_spans
from dbt_inherit.outputs.yml.splices import Splicer
from dbt_inherit.outputs.yml.values import UnsafeEdit, editable


class Document:
    """Change `data`, then ask for `edited()`. Both raise `UnsafeEdit` rather than do harm."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UnsafeEdit("it is not UTF-8") from None
        self._read = _load(text)
        if "\r" in text.replace("\r\n", ""):
            raise UnsafeEdit("a line ends in a carriage return alone")
        self._newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        # Edits work on whole lines, so a last line is given an ending for the time being.
        self._unterminated = bool(text) and not text.endswith("\n")
        self._text = text + self._newline * self._unterminated
        self._root = read_spans(self._text)
        try:
            self.data: dict[Any, Any] = editable(self._read, self._root) if self._read else {}
        except (RecursionError, ValueError):
            raise UnsafeEdit(
                "it holds an alias of itself, or a tag that dbt has no use for"
            ) from None

    def spelling(self, mapping: Any, name: str) -> str:
        """The text after the colon of one of a mapping's keys, as `Verbatim` takes it."""
        key, value = next(pair for pair in mapping.span.pairs() if pair[0].text == name)
        return self._text[self._text.index(":", key.end) + 1 : value.end]

    def edited(self) -> bytes:
        if self.data == self._read:
            return self.content
        text = Splicer(self._text, self._newline, self._root).spliced(self._read, self.data)
        if self._unterminated:
            text = text.removesuffix(self._newline)
        self._confirm(text)
        return codecs.BOM_UTF8 * self.content.startswith(codecs.BOM_UTF8) + text.encode()

    def _confirm(self, text: str) -> None:
        try:
            if self.data == _load(text):
                return
        except UnsafeEdit:
            raise UnsafeEdit("its layout is one that the edit would break") from None
        if self._unterminated and _load(self._text) != self._read:
            raise UnsafeEdit("a line after its last text would change that text, so end the line")
        raise UnsafeEdit("the edit would change other values too")


def _load(text: str) -> dict[Any, Any]:
    try:
        data = yaml.load(text, LOADER)
    except yaml.MarkedYAMLError as error:
        where = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UnsafeEdit(f"it is not valid YAML{where} ({error.problem})") from None
    except (yaml.YAMLError, ValueError) as error:  # such as a date that does not exist
        raise UnsafeEdit(f"it is not valid YAML ({str(error).splitlines()[0]})") from None
    if not isinstance(data, dict | None):
        raise UnsafeEdit("it is not a mapping")
    return data or {}
