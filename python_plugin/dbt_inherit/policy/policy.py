"""The policy in force. Without a file, these defaults are it."""

from dataclasses import dataclass, field
from functools import cached_property

from dbt_inherit.model.lineage import TraceOptions
from dbt_inherit.policy.labels import BUILT_IN, Label


@dataclass(frozen=True)
class Policy:
    labels: tuple[Label, ...] = BUILT_IN
    tracing: TraceOptions = field(default_factory=TraceOptions)
    marker: str | None = None  # a Jinja template

    @cached_property
    def _by_spelling(self) -> dict[str, Label]:
        return {
            spelling.lower(): label
            for label in self.labels
            for spelling in (*label.aliases, label.name)
        }

    def label(self, spelling: str) -> Label | None:
        return self._by_spelling.get(spelling.strip().lower())
