"""Checks many queries, and adds up what was found."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from benchmarks.oracle.checks import Tracer, Verdict, check
from benchmarks.oracle.generator import Case, generate
from benchmarks.oracle.warehouse import Rejected, Warehouse
from dbt_inherit import trace


@dataclass
class Survey:
    queries: int = 0
    rejected: int = 0
    missed: int = 0
    unknown_queries: int = 0
    columns: int = 0
    unknown_columns: int = 0
    edges: int = 0
    noise: int = 0
    markers: int = 0
    changes: int = 0
    constructs: Counter[str] = field(default_factory=Counter)

    def add(self, case: Case, verdict: Verdict) -> None:
        unknown = sum("unknown" in edges.values() for edges in verdict.edges.values())
        self.queries += 1
        self.missed += bool(verdict.misses)
        self.unknown_queries += bool(unknown)
        self.columns += len(verdict.edges)
        self.unknown_columns += unknown
        self.edges += sum(map(len, verdict.edges.values()))
        self.noise += len(verdict.noise)
        self.markers += verdict.markers
        self.changes += verdict.changes
        self.constructs.update(case.constructs)


def survey(
    queries: int,
    first_seed: int,
    on_miss: Callable[[Case, list[str]], object],
    tracer: Tracer = trace,
) -> Survey:
    """Each query has the next seed, so any one of them can be run again alone."""
    warehouse, found = Warehouse(), Survey()
    seeds = count(first_seed)
    while found.queries < queries:
        case = generate(next(seeds))
        try:
            verdict = check(case, warehouse, tracer)
        except Rejected as error:
            found.rejected += 1
            if found.rejected > 100 + found.queries:
                raise RuntimeError(f"DuckDB rejects most queries. The last: {error}") from None
            continue
        found.add(case, verdict)
        if verdict.misses:
            on_miss(case, verdict.misses)
    return found
