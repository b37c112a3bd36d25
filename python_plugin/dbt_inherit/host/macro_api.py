"""What the package's macros see as `modules.dbt_inherit`. Not for anyone else's macros."""

from collections.abc import Callable
from typing import Any

from dbt_inherit.host import invocation


class MacroApi:
    def capture(self, results: list[Any]) -> list[dict[str, Any]]:
        """Takes what was built, and gives back the comments that need writing."""
        run = invocation.current()
        return run.capture(results) if run else []

    def attempt(self, purpose: str, macro: Callable[..., Any], *arguments: Any) -> bool:
        """Jinja cannot catch an error, so a write that may be refused goes through here."""
        run = invocation.current()
        return bool(run and run.warehouse.attempt(purpose, lambda: macro(*arguments) or True))
