import csv
import io

import pytest

from support.manifests import PII, Estate
from support.projects import run_cli

APPROVAL = "rules: [{name: approval, when: {labels: PII}, then: {approver: compliance}}]"
SSN = "raw.people.ssn"


@pytest.fixture
def root(tmp_path):
    estate = Estate().source("people", id=None, ssn={**PII, "tags": ["pii"]})
    estate.model("stg", "select id, ssn from raw.people", ssn={"sensitivity": "Confidential"})
    estate.model("mart", "select md5(ssn) as key from main.stg").save(tmp_path / "target")
    return tmp_path


def preview(root, *args, in_force=None, draft=None):
    if in_force is not None:
        (root / "dbt_inherit.yml").write_text(in_force)
    if draft is not None:
        (root / "draft.yml").write_text(draft)
        args += ("--policy", root / "draft.yml")
    outcome = run_cli("preview", "--project-dir", root, "--format", "csv", *args)
    assert outcome.code == 0, outcome.output
    header, *rows = csv.reader(io.StringIO(outcome.output))
    assert header == ["origin", "target", "attribute", "old_value", "new_value", "rule"]
    return {(target, key): (origin, *rest) for origin, target, key, *rest in rows}


def test_without_a_draft_the_old_value_is_the_declared_one(root):
    rows = preview(root)
    assert rows["stg.ssn", "sensitivity"] == (f"{SSN}, stg.ssn", "Confidential", "PII", "built-in")
    assert rows["mart.key", "tags"][1:3] == ("", "pii")
    assert rows["mart", "sensitive_columns"][1:3] == ("", "key")
    assert not {(SSN, "sensitivity"), (SSN, "tags"), ("stg.id", "sensitivity")} & rows.keys()


def test_a_draft_lists_only_what_it_changes_and_names_the_rule(root):
    rows = preview(root, "--select", "mart", draft=APPROVAL)
    assert rows["mart.key", "approver"][1:] == ("", "compliance", "approval")
    assert {attribute for _, attribute in rows} == {"approver"}


def test_a_draft_that_drops_a_rule(root):
    rows = preview(root, in_force=APPROVAL, draft="version: 1")
    assert rows["mart.key", "approver"][1:] == ("compliance", "", "approval")


def test_a_draft_that_takes_labels_from_a_column_and_its_table(root):
    draft = "transformations: {passes: {hashed: {PII: false, Confidential: false}}}"
    rows = preview(root, draft=draft)
    assert rows["mart.key", "sensitivity"][1:3] == rows["mart", "sensitivity"][1:3] == ("PII", "")


def test_select_and_exclude(root):
    rows = preview(root, "--select", "+stg", "--exclude", "source:raw")
    assert {target for target, _ in rows} == {"stg", "stg.ssn"}


def test_changes_no_file(root):
    def files():
        return {path: path.stat().st_mtime_ns for path in root.rglob("*")}

    before = files()
    outcome = run_cli("preview", "--project-dir", root)
    assert outcome.output.split()[:3] == ["origin", "target", "attribute"]
    assert files() == before


def test_the_same_policy_is_no_change(root):
    (root / "dbt_inherit.yml").write_text(APPROVAL)
    outcome = run_cli("preview", "--project-dir", root, "--policy", root / "dbt_inherit.yml")
    assert outcome == (0, "No changes.\n")


@pytest.mark.parametrize("option", ["--select", "--exclude", "--policy"])
def test_a_wrong_name_is_exit_2(root, option):
    outcome = run_cli("preview", "--project-dir", root, option, "absent")
    assert (outcome.code, "absent" in outcome.output) == (2, True)


def test_what_comes_with_a_label_names_the_rule_that_brought_it(root):
    rows = preview(root, draft="glossary: [{name: ids, labels: PCI, columns: raw.people.id}]")
    assert rows["stg.id", "sensitivity"] == ("raw.people.id", "", "PCI", "ids")
