"""Runs a command, and says what it cost."""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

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

    def apply(self) -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (self.cpu_seconds,) * 2)
        resource.setrlimit(resource.RLIMIT_AS, (self.mebibytes << 20,) * 2)


def run(command: Sequence[str | Path], folder: Path, caps: Caps | None = None) -> Usage:
    environment = {key: value for key, value in os.environ.items() if not key.startswith(_UNWANTED)}
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment | {"DO_NOT_TRACK": "1"},
            stdout=log,
            stderr=log,
            preexec_fn=caps.apply if caps else None,
        )
        _, status, used = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        name = Path(command[0]).name
        raise click.ClickException(f"{name} ended with {process.returncode}:\n{output[-2000:]}")
    return Usage(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, output)


def best(runs: Sequence[Usage]) -> Usage:
    """Other work on the machine only ever adds time."""
    return runs[0]._replace(wall=min(r.wall for r in runs), cpu=min(r.cpu for r in runs))
