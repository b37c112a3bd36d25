"""`make bench`"""

import gzip
import json
import platform
import statistics
from importlib.metadata import version
from pathlib import Path

import click

from benchmarks.answers import mistakes
from benchmarks.artifacts import Json, catalog_of, manifest_of
from benchmarks.estate import generate
from benchmarks.export import time_export
from benchmarks.tracing import time_tracing

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_POSITIVE = click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.option("--models", type=_POSITIVE, default=100, help="Models to generate.")
@click.option("--width", type=_POSITIVE, default=24, help="Columns in a typical table.")
@click.option("--seed", default=1, help="The same seed gives the same project.")
@click.option("--repeats", type=_POSITIVE, default=5, help="Runs of each measurement.")
@click.option("--manifest", type=_FILE, help="Measure this compiled manifest; may be gzipped.")
@click.option("--catalog", type=_FILE, help="Its catalog; may be gzipped.")
def main(
    models: int, width: int, seed: int, repeats: int, manifest: Path | None, catalog: Path | None
) -> None:
    """Measure tracing and `dbt-inherit export` on a generated project, or on a real one."""
    if catalog and not manifest:
        raise click.UsageError("--catalog needs --manifest.")
    click.echo(f"Python {platform.python_version()}, sqlglot {version('sqlglot')}")
    if manifest:
        _measure(_read(manifest), _read(catalog) if catalog else catalog_of([]), repeats)
        return
    tables = generate(models, width, seed)
    export = _measure(manifest_of(tables), catalog_of(tables), repeats)
    if wrong := list(mistakes(tables, export)):
        raise click.ClickException("\n".join([f"{len(wrong)} wrong answers:", *wrong[:10]]))
    columns = [column for table in tables if table.sql for column in table.columns]
    labelled = sum(bool(column.origins) for column in columns)
    click.echo(f"answers  right for all {len(columns):,} columns, {labelled:,} of them PII")


def _measure(manifest: Json, catalog: Json, repeats: int) -> Json:
    timing = time_tracing(manifest, catalog, repeats)
    if not timing.queries:
        raise click.ClickException("The manifest holds no SQL that parses: run `dbt compile`.")
    click.echo(f"project  {timing.queries:,} models, {timing.characters / 1000:,.0f} kB of SQL")
    click.echo(f"parse    {timing.parse:.3f} s")
    click.echo(
        f"trace    {timing.trace:.3f} s, {timing.trace / timing.parse:.2f} times the parse "
        "(target: at most 2)"
    )
    seconds, export = time_export(manifest, catalog, repeats)
    median = statistics.median(seconds)
    click.echo(
        f"export   {median:.2f} s ({min(seconds):.2f} to {max(seconds):.2f}), "
        f"{median / timing.parse:.1f} times the parse (target: about 2 s for 100 models)"
    )
    return export


def _read(path: Path) -> Json:
    data = path.read_bytes()
    return dict(json.loads(gzip.decompress(data) if path.suffix == ".gz" else data))


if __name__ == "__main__":
    main()
