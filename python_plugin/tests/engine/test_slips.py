"""A slip in a declaration or the policy never passes for a clean result."""

import pytest

from dbt_inherit.host.settings import read_settings
from support.manifests import Estate
from support.projects import run_cli

PII = {"sensitivity": "PII"}


def copied(**column):
    estate = Estate().source("t", body=None).model("m", "select body from raw.t")
    estate.manifest["sources"][estate.ids["t"]]["columns"]["body"] = {"name": "body", **column}
    return estate


def messages(estate):
    return [each.message for each in estate.result().findings]


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        ({"config": PII}, ("PII",)),
        (PII, ("PII",)),
        ({"config": {"Contains_PHI": "true"}}, ("PHI",)),
        ({"config": {**PII, "meta": {"Sensitivity": "PCI"}}}, ("PII", "PCI")),
        ({"config": {"pii": True, "meta": {"pii": False}}}, ("PII",)),
    ],
)
def test_label_without_meta_above_it(column, labels):
    assert copied(**column).column("m.body").labels == labels


def test_table_label_without_meta_above_it():
    estate = Estate().source("t", body=None, entry={"config": PII})
    assert estate.model("m", "select body from raw.t").column("m.body").labels == ("PII",)


@pytest.mark.parametrize(
    ("meta", "labels"),
    [
        ({"sensitivty": "Confidential"}, ("Confidential",)),
        ({"contain_pii": True}, ("PII",)),
        ({"sensitivty": "Public"}, ()),
        ({"sensitivty": "0.3 volts"}, ()),
        ({"contain_pii": False}, ()),
    ],
)
def test_misspelt_key_adds_only_a_sensitive_label(meta, labels):
    estate = copied(meta=meta)
    assert estate.column("m.body").labels == labels
    assert "Did you mean" in messages(estate)[0]


def test_declassify_without_its_parent_key():
    (message,) = messages(copied(meta={"declassify": {"to": "Public"}}))
    assert "goes under `dbt_inherit`" in message


@pytest.mark.parametrize(
    ("policy", "part"),
    [
        ("boundaries: [{name: b, in: {path: mart}}]", "`in`"),
        ("boundaries: [{name: b, in: {materialized: tabel}}]", "`in`"),
        ("routes: [{name: b, via: upstream, from: {name: n}}]", "`from`"),
        ("glossary: [{name: b, labels: PII, columns: [raw.t.body, raw.t.bdoy]}]", "`raw.t.bdoy`"),
    ],
)
def test_filter_that_matches_nothing(policy, part):
    (message,) = messages(copied().governed(policy))
    assert f"In `b` (line 1), {part} matches nothing" in message


@pytest.mark.parametrize("name", ["m", "m.body"])
def test_filter_that_matches_is_no_finding(name):
    assert messages(copied().governed(f"boundaries: [{{name: b, in: {{name: {name}}}}}]")) == []


@pytest.fixture
def project(tmp_path):
    copied(meta=PII).save(tmp_path / "target")
    (tmp_path / "dbt_project.yml").write_text("name: shop")
    (tmp_path / "models").mkdir()
    return tmp_path


@pytest.mark.parametrize("name", ["dbt_inherit.yaml", "dbt-inherit.yml", "dbt_inherit.yml.txt"])
def test_misnamed_policy(project, name):
    (project / name).write_text("version: 1")
    code, output = run_cli("check", "--project-dir", project)
    assert (code, f"{name} is not read as the policy" in output) == (2, True)


def test_project_is_found_as_dbt_finds_it(project, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(project / "models")
    assert run_cli("check").code == 0
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert "pass --project-dir" in run_cli("check").output
    monkeypatch.setenv("DBT_PROJECT_DIR", str(project))
    assert run_cli("check").code == 0


def test_column_without_its_table(project):
    output = run_cli("explain", "BODY", "--project-dir", project).output
    assert "as in `m.body` or `raw.t.body`" in output


@pytest.mark.parametrize(
    ("name", "value", "enforces"),
    [
        ("dbt_inherit_enforced", True, True),
        ("DBT_INHERIT_ENFORCE", "true", True),
        ("dbt_inherit_enforced", False, False),
        ("dbt_inherit_coments", True, False),
    ],
)
def test_misspelt_enforce_shuts_the_gate(name, value, enforces):
    settings, problems = read_settings({}, {name: value}, "shop")
    assert (settings.enforce, len(problems)) == (enforces, 1)
