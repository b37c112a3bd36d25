"""Times `dbt-inherit export` as a user runs it: a new process, with nothing cached."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.artifacts import Json
from benchmarks.process import Caps, Usage, best, run

_COMMAND = Path(sys.executable).with_name("dbt-inherit")
_INPUTS = ("--manifest", "manifest.json", "--catalog", "catalog.json")


def time_export(
    manifest: Json, catalog: Json, repeats: int, caps: Caps | None = None
) -> tuple[Usage, Json]:
    """The best run, and what was exported."""
    with tempfile.TemporaryDirectory() as name:
        folder = _with_artifacts(Path(name), manifest, catalog)
        command = [str(_COMMAND), "export", *_INPUTS, "--output", "out.json"]
        runs = [run(command, folder, caps) for _ in range(repeats)]
        return best(runs), json.loads((folder / "out.json").read_bytes())


def time_colibri(colibri: Path, manifest: Json, catalog: Json, repeats: int) -> Usage:
    with tempfile.TemporaryDirectory() as name:
        folder = _with_artifacts(Path(name), manifest, catalog)
        command = [str(colibri), "generate", *_INPUTS, "--output-dir", "o", "--disable-telemetry"]
        return best([run(command, folder) for _ in range(repeats)])


def _with_artifacts(folder: Path, manifest: Json, catalog: Json) -> Path:
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / "catalog.json").write_text(json.dumps(catalog))
    return folder
