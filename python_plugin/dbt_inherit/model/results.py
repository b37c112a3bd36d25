"""What the engine answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from dbt_inherit.model.lineage import Coverage
from dbt_inherit.model.project import Meta, Node, Project
from dbt_inherit.model.shape import ColumnRef
from dbt_inherit.model.transformation import Transformation


class Severity(str, Enum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True)
class Finding:
    check: str
    severity: Severity
    node: str
    column: str | None
    file: str
    message: str
    fix: str = ""  # YAML that would settle it


class Link(NamedTuple):
    source: ColumnRef
    transformation: Transformation


class Origin(NamedTuple):
    """A declaration that reaches a column."""

    ref: ColumnRef
    name: str
    transformation: Transformation
    labels: tuple[str, ...]  # those that survive the way here
    sensitive: bool  # one of `labels` is


@dataclass(frozen=True)
class ColumnResult:
    name: str
    inputs: tuple[Link, ...] = ()
    origins: tuple[Origin, ...] = ()
    meta: Meta = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    marker: str = ""
    old_rows: tuple[
        Link, ...
    ] = ()  # origins that stored rows hold less protected than the SQL does

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.meta.get("classifications", ()))

    @property
    def sensitive(self) -> bool:
        return any(origin.sensitive for origin in self.origins)

    @property
    def inherits(self) -> bool:
        return "inherited_from" in self.meta


@dataclass(frozen=True)
class NodeResult:
    node: Node
    coverage: Coverage
    columns: Mapping[str, ColumnResult]
    meta: Meta = field(default_factory=dict)
    gaps: tuple[str, ...] = ()
    seen: bool = True


@dataclass(frozen=True)
class Result:
    project: Project
    nodes: Mapping[str, NodeResult]
    findings: tuple[Finding, ...]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]
