"""`make oracle`"""

import sys
import time
from importlib.metadata import version

import click

from benchmarks.oracle.generator import Case
from benchmarks.oracle.survey import survey


@click.command(context_settings={"show_default": True})
@click.option("--queries", type=click.IntRange(min=1), default=1000, help="Queries to check.")
@click.option("--seed", default=1, help="The first query's seed. Each later one has the next.")
def main(queries: int, seed: int) -> None:
    """Run generated queries on DuckDB, and exit 1 if the tracer misses an input of any."""
    click.echo(f"DuckDB {version('duckdb')}, sqlglot {version('sqlglot')}")
    start = time.process_time()
    found = survey(queries, seed, _print_miss)
    milliseconds = (time.process_time() - start) * 1000 / queries
    click.echo(
        f"queries  {queries:,} at {milliseconds:.1f} ms each;"
        f" DuckDB rejected {found.rejected:,} more\n"
        f"checked  {found.markers:,} markers shown, {found.changes:,} unlisted inputs changed\n"
        f"missed   {_share(found.missed, queries)} queries\n"
        f"unknown  {_share(found.unknown_queries, queries)} queries,"
        f" {_share(found.unknown_columns, found.columns)} columns\n"
        f"noise    {_share(found.noise, found.edges)} edges"
    )
    sys.exit(1 if found.missed else 0)


def _print_miss(case: Case, misses: list[str]) -> None:
    click.echo("\n  ".join([f"MISS at --seed {case.seed}", case.sql, *misses]))


def _share(part: int, whole: int) -> str:
    return f"{part:,} ({part / max(whole, 1):.2%}) of {whole:,}"


if __name__ == "__main__":
    main()
