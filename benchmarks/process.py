"""Runs a command, and says what it cost."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click


class Usage(NamedTuple):
    wall: float
    cpu: float
    mebibytes: float  # at the peak


def run(command: Sequence[str | Path], folder: Path) -> Usage:
    environment = {key: value for key, value in os.environ.items() if not key.startswith("DBT_")}
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=environment | {"DO_NOT_TRACK": "1"}, stdout=log, stderr=log
        )
        _, status, used = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            raise click.ClickException(f"{Path(command[0]).name} failed:\n{log.read()[-2000:]}")
    return Usage(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
