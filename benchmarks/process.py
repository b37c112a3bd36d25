"""Runs a command, and says what it cost."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

_LAUNCHER = Path(__file__).with_name("launcher.py")
# Python caches its bytecode for every user, and dbt's own variables would change the run.
_UNWANTED = ("DBT_", "PYTHONDONTWRITEBYTECODE")


class Usage(NamedTuple):
    wall: float
    cpu: float
    mebibytes: float  # at the peak
    output: str


class Caps(NamedTuple):
    cpu_seconds: int
    mebibytes: int


def run(command: Sequence[str | Path], folder: Path, caps: Caps | None = None) -> Usage:
    environment = {key: value for key, value in os.environ.items() if not key.startswith(_UNWANTED)}
    with tempfile.TemporaryFile("w+") as log, tempfile.TemporaryFile("w+") as report:
        subprocess.run(
            [sys.executable, "-IS", _LAUNCHER, str(report.fileno()), json.dumps(caps), *command],
            cwd=folder,
            env=environment | {"DO_NOT_TRACK": "1"},
            stdout=log,
            stderr=log,
            pass_fds=[report.fileno()],
            check=True,
        )
        log.seek(0)
        report.seek(0)
        output = log.read()
        code, wall, cpu, mebibytes = json.load(report)
    if code:
        raise click.ClickException(f"{Path(command[0]).name} ended with {code}:\n{output[-2000:]}")
    return Usage(wall, cpu, mebibytes, output)


def best(runs: Sequence[Usage]) -> Usage:
    """Other work on the machine only ever adds time."""
    return runs[0]._replace(wall=min(r.wall for r in runs), cpu=min(r.cpu for r in runs))
