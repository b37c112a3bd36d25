import csv
import io

import pytest

from support.manifests import PII, Estate
from support.projects import run_cli


@pytest.fixture
def estate():
    return (
        Estate()
        .source("people", meta={"owner": "ada@example.com"}, ssn=PII, id=None)
        .model("safe", "select id, md5(ssn) as ssn_key from raw.people")
    )


@pytest.fixture
def run_export(tmp_path):
    def run(estate, format_, destination=None):
        options = ["--format", format_, "--output", tmp_path / "out"]
        options += ["--destination", destination] if destination else []
        return run_cli("export", *estate.save(tmp_path), *options)

    return run


@pytest.fixture
def export(run_export, tmp_path):
    def text(*args):
        outcome = run_export(*args)
        assert outcome.code == 0, outcome.output
        return (tmp_path / "out").read_bytes().decode()

    return text


@pytest.fixture
def rows(export):
    """A CSV export's rows, by the values of the `key` columns."""

    def read(*args, key):
        found = list(csv.DictReader(io.StringIO(export(*args), newline="")))
        by_key = {".".join(row[each] for each in key): row for row in found}
        assert len(by_key) == len(found)
        return by_key

    return read
