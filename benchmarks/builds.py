"""What dbt-inherit adds to a real `dbt build`, and what it does again after a label changes."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
import duckdb

from benchmarks.dbt_project import dbt, install_package, write_bank, write_estate, write_sources
from benchmarks.estate import generate
from benchmarks.process import Usage, best
from benchmarks.tables import DATABASE, Table


def build_lines(
    models: int, repeats: int, real: Path | None, arguments: Sequence[str]
) -> Iterator[str]:
    projects: dict[str, Callable[[Path], object]] = {
        "the demo bank": write_bank,
        f"{models:,} generated models": partial(write_estate, tables=generate(models, 24, seed=1)),
    }
    if real:
        projects = {real.name: partial(shutil.copytree, real, symlinks=True)}
    for name, write in projects.items():
        for state, (plain, ours) in _overhead(write, repeats, arguments).items():
            yield (
                f"{name}, {state}: {plain.wall:.1f} s without and {ours.wall:.1f} s with "
                f"({ours.wall / plain.wall - 1:+.1%}); CPU {plain.cpu:.1f} s and "
                f"{ours.cpu:.1f} s ({ours.cpu / plain.cpu - 1:+.1%})"
            )


def _overhead(
    write: Callable[[Path], object], repeats: int, arguments: Sequence[str]
) -> dict[str, tuple[Usage, Usage]]:
    """The best build without the package and with it. Cold has no `target` and no tables."""
    runs: dict[tuple[str, bool], list[Usage]] = {}
    for repeat in range(repeats):
        # In turns, so that a busy spell of the machine falls on both.
        for installed in (repeat % 2 == 1, repeat % 2 == 0):
            with tempfile.TemporaryDirectory() as folder:
                project = Path(folder, "project")
                write(project)
                shutil.rmtree(project / "target", ignore_errors=True)
                if installed:
                    install_package(project)
                for state in ("cold", "warm"):
                    usage = dbt(project, "build", *arguments)
                    _require_work(usage.output, installed)
                    runs.setdefault((state, installed), []).append(usage)
    return {
        state: (best(runs[state, False]), best(runs[state, True])) for state in ("cold", "warm")
    }


def _require_work(output: str, installed: bool) -> None:
    """A plugin that has given up costs nothing."""
    gave_up = re.search("dbt-inherit: (Could not|Failed)", output)
    if gave_up or installed != ("dbt-inherit: Traced" in output):
        raise click.ClickException(f"The build did not run as intended:\n{output[-2000:]}")


class Relabelled(NamedTuple):
    parsed: int  # queries
    written: int  # comments
    changed: int
    kept: int


def relabel(project: Path, models: int) -> Relabelled:
    """Builds, takes the label off one source column, and brings the comments up to date."""
    tables = generate(models, 24, seed=1)
    write_estate(project, tables)
    install_package(project)
    dbt(project, "run")
    before = _comments(project)
    write_sources(project, _with_one_label_less(tables))
    output = dbt(project, "--debug", "run-operation", "dbt_inherit.sync_comments").output
    after = _comments(project)
    changed = sum(before[key] != after[key] for key in before)
    return Relabelled(
        parsed=int(re.findall(r"dbt-inherit: Parsed (\d+)", output)[-1]),
        written=output.count("comment on column"),
        changed=changed,
        kept=sum(bool(text) and text == after[key] for key, text in before.items()),
    )


def relabel_lines(models: int) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        found = relabel(Path(folder), models)
    yield (
        f"one label taken off under {models:,} models: {found.parsed} queries parsed, "
        f"{found.written} comments written, {found.changed} changed, {found.kept:,} left alone"
    )


def _with_one_label_less(tables: list[Table]) -> list[Table]:
    origin = min(next(c.origins for t in reversed(tables) for c in t.columns if c.origins))
    return [
        replace(table, columns=tuple(c for c in table.columns if origin not in c.origins))
        for table in tables
        if not table.sql
    ]


def _comments(project: Path) -> dict[tuple[str, str], str | None]:
    with duckdb.connect(project / f"{DATABASE}.duckdb") as warehouse:
        rows = warehouse.sql("select table_name, column_name, comment from duckdb_columns()")
        return {(table, column): comment for table, column, comment in rows.fetchall()}
