"""Times `dbt-inherit export` as a user runs it: a new process, with nothing cached."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.artifacts import Json

_COMMAND = Path(sys.executable).with_name("dbt-inherit")


def time_export(manifest: Json, catalog: Json, repeats: int) -> tuple[list[float], Json]:
    """The wall time of each run, and what was exported."""
    arguments = ["--manifest", "manifest.json", "--catalog", "catalog.json", "--output", "out.json"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "manifest.json").write_text(json.dumps(manifest))
        Path(folder, "catalog.json").write_text(json.dumps(catalog))
        seconds = []
        for _ in range(repeats):
            start = time.perf_counter()
            subprocess.run([_COMMAND, "export", *arguments], cwd=folder, check=True)
            seconds.append(time.perf_counter() - start)
        return seconds, json.loads(Path(folder, "out.json").read_bytes())
