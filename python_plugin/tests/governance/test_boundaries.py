"""Boundaries, grants, severities, strict mode and the baseline."""

import pytest

from support.manifests import PII, Estate
from support.projects import run_cli

POLICY = """
    boundaries:
      - name: keep-out
        labels: PII
        in: [{path: marts/public}, {access: public}, {exposure: board}]
"""
PUBLIC = {"original_file_path": "models/marts/public/m.sql"}


def shop(expression, policy=POLICY, **entry):
    estate = (
        Estate().source("t", x=PII).governed(policy).model("stg", "select lower(x) as x from raw.t")
    )
    return estate.model("m", f"select {expression} as y from stg", entry=entry)


def test_error_shows_the_path_and_blocks_the_model():
    estate = shop("x", **PUBLIC)
    (finding,) = estate.result().findings
    assert (finding.check, finding.rule, finding.column) == ("forbidden-flow", "keep-out", "y")
    assert "raw.t.x -> stg.x (derived) -> m.y" in finding.message
    assert estate.blocked() == {"m"}


@pytest.mark.parametrize(
    ("expression", "entry", "is_forbidden"),
    [
        ("x", {"access": "public"}, True),
        ("sum(x)", PUBLIC, True),
        ("((", PUBLIC, True),
        ("md5(x)", PUBLIC, False),
        ("count(x)", PUBLIC, False),
        ("x", {"original_file_path": "models/marts/publication/m.sql"}, False),
    ],
)
def test_what_crosses(expression, entry, is_forbidden):
    assert bool(shop(expression, **entry).blocked()) == is_forbidden


def test_exposure():
    estate = shop("x")
    board = {"name": "board", "depends_on": {"nodes": ["model.shop.m"]}}
    estate.manifest["exposures"] = {"exposure.shop.board": board}
    assert estate.blocked() == {"m"}


@pytest.mark.parametrize(
    ("grantee", "is_forbidden"), [("Reporter", True), (["audit", "bi_1"], True), ("audit", False)]
)
def test_grants(grantee, is_forbidden):
    policy = """
        rules: [{name: tiering, when: {labels: PII}, then: {access_tier: Gold}}]
        access: {tiers: [tin, gold], roles: {"*": tin, audit: gold}}
    """
    findings = shop("x", policy, config={"grants": {"select": grantee}}).result().findings
    assert [(each.check, each.rule) for each in findings] == [
        ("forbidden-flow", "tiering")
    ] * is_forbidden


def test_severities_names_and_strict_mode():
    estate = Estate().source("t", ssn=None, memberNumber=None, id=None, ok={"sensitive": False})
    estate.governed("checks: {strict: yes, names: {words: member number, label: pii}}")
    assert estate.findings() == [
        ("unreviewed-column", "error", "t.id"),
        ("untagged-sensitive-column", "error", "t.memberNumber"),
        ("untagged-sensitive-column", "error", "t.ssn"),
    ]
    estate.governed("checks: {severity: {untagged-sensitive-column: warning}}")
    assert estate.findings() == [("untagged-sensitive-column", "warning", "t.ssn")]
    assert estate.governed("checks: {severity: {untagged-sensitive-column: off}}").findings() == []


def test_baseline_accepts_only_todays_findings(tmp_path):
    def check(*options, **columns):
        estate = Estate().source("t", **columns).model("m", "select * from raw.t")
        return run_cli("check", *estate.save(tmp_path / "target"), *options)

    (tmp_path / "dbt_project.yml").write_text("name: shop")
    assert check("--update-baseline", ssn=None, iban=None).code == 0
    assert check(ssn=None, iban=None).output.endswith("The baseline accepts 2.\n")
    code, output = check(ssn=None, email=None)
    assert (code, "t.email" in output, "t.ssn" in output) == (1, True, False)
    check("--update-baseline", ssn=None)
    assert check(ssn=None, iban=None).code == 1
    (tmp_path / "dbt_inherit_baseline.json").write_text("<<<<<<< ours")
    assert check(ssn=None).code == 2


def test_a_newer_baseline_is_refused_and_kept(tmp_path):
    Estate().source("t", ssn=None).save(tmp_path / "target")
    baseline, newer = tmp_path / "dbt_inherit_baseline.json", '{"version": 2, "accepted": {}}'
    baseline.write_text(newer)
    code, output = run_cli("check", "--project-dir", tmp_path, "--update-baseline")
    assert (code, baseline.read_text()) == (2, newer)
    assert "has version 2: upgrade" in output
