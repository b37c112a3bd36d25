"""Failures that the user can mend. Anything else is a bug and keeps its traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """One sentence with the cause and the remedy."""


def nearest(name: str, candidates: Iterable[str], cutoff: float = 0.6) -> str | None:
    spellings = {candidate.lower(): candidate for candidate in candidates}
    matches = get_close_matches(name.lower(), spellings, n=1, cutoff=cutoff)
    return spellings[matches[0]] if matches else None


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    match = nearest(name, candidates)
    return f" Did you mean `{match}`?" if match else ""
