"""However dbt is run, the tags are those of a full build."""

import shutil

import pytest

from support.ledger import applied, hash_upstream, tags
from support.runner import invoke_each
from support.sabotage import (
    with_moved_seam,
    without_connecting,
    without_parsing_sql,
    without_warehouse,
)
from support.shop import ENFORCE, MARKER, create_shop

CACHE = "target/dbt_inherit_cache.json"


def unseen(project):
    nodes = project.artifact("dbt_inherit")["nodes"].values()
    return sorted(node["name"] for node in nodes if not node["seen"])


@pytest.mark.parametrize(
    "command",
    [
        "build --exclude stg+ --threads 1",
        "build --empty --threads 8",
        "run --full-refresh",
        "snapshot",
        "seed",
        "test",
    ],
)
def test_same_tags_as_a_full_build(ledger, ledger_build, command):
    ledger.dbt(*command.split())
    assert tags(ledger) == tags(ledger_build)
    assert (ledger.findings(), unseen(ledger)) == ([], [])


@pytest.mark.parametrize("command", ["parse", "ls"])
def test_cached_tags_need_no_warehouse(ledger, ledger_build, command):
    ledger.dbt(command, entry=(without_connecting,), vars={"unrelated": 1})
    assert tags(ledger) == tags(ledger_build)
    assert "Traced 8 of 8 models" in ledger.cli("check").output


def test_build_that_breaks_off_leaves_the_cached_tags(ledger, ledger_build):
    (ledger.root / "target/manifest.json").unlink()
    assert "planted" in ledger.dbt("build", entry=(without_warehouse,), expect=2).output
    assert tags(ledger) == tags(ledger_build)


def test_build_of_nothing_leaves_the_cached_tags(ledger, ledger_build):
    ledger.dbt("build", "--select", "nothing_by_this_name")
    assert tags(ledger) == tags(ledger_build)


def test_selection_from_a_clean_target(ledger, ledger_build):
    ledger.clean()
    ledger.write({"models/loud.sql": "{% if execute %}{{ 1 / 0 }}{% endif %} select 1 as n"})
    ledger.dbt("run", "--select", "reader")
    full = tags(ledger_build)
    assert tags(ledger) == {
        name: full[name] for name in ("staff", "stg", "inlined", "inc", "reader")
    }
    assert unseen(ledger) == ["apart", "child", "loud", "snap", "tbl"]
    assert ledger.result("tbl")["lineage"] == "unknown"
    assert "compiled_code" not in ledger.node("stg")
    assert "Could not see 5 models" in ledger.cli("check").output


def test_changed_macro_or_var_is_not_taken_from_the_cache(ledger):
    ledger.dbt("parse", vars={"pick": "1"})
    assert unseen(ledger) == ["apart"]
    assert "Could not see 1 model," in ledger.cli("check").output
    hash_upstream(ledger)
    ledger.dbt("parse")
    assert unseen(ledger) == ["child", "inc", "inlined", "reader", "snap", "stg", "tbl"]


def test_edited_ancestor_and_new_source_column_are_traced_again(ledger):
    ledger.sql("alter table raw.accounts add column note text")
    ledger.edit("models/stg.sql", "select id,", "select iban as id, * exclude (id, iban, at_time),")
    ledger.dbt("run", "--select", "tbl")
    assert ledger.meta("tbl.id")["sensitivity"] == "PII"
    assert "note" in ledger.result("inlined")["columns"]


def test_label_change_parses_no_sql(ledger):
    ledger.edit("models/sources.yml", "PII", "PCI")
    ledger.dbt("build", "--exclude", "inc", entry=(without_parsing_sql,), vars=ENFORCE)
    assert ledger.meta("reader.number")["sensitivity"] == "PCI"


def test_damaged_cache_is_thrown_away(ledger, ledger_build):
    ledger.edit(CACHE, "identity", "ordering")
    ledger.dbt("build")
    assert tags(ledger) == tags(ledger_build)


def test_missing_source_retracts_nothing(ledger, ledger_build):
    ledger.sql("alter table raw.accounts rename to elsewhere")
    ledger.dbt("compile")
    assert tags(ledger) == tags(ledger_build)


def test_failed_and_skipped_models_keep_their_comments_until_a_retry(ledger):
    ledger.edit("models/sources.yml", "PII", "PCI")
    ledger.edit("models/tbl.sql", " from ", ", error('no') as e from ")
    ledger.dbt("build", expect=1)
    labels = {name: ledger.comments(name)["iban"][1:4] for name in ("stg", "tbl", "child")}
    assert labels == {"stg": "PCI", "tbl": "PII", "child": "PII"}
    ledger.edit("models/tbl.sql", ", error('no') as e", "")
    ledger.dbt("retry")
    assert ledger.comments("child") == {"iban": "[PCI; from raw.accounts.iban]"}
    assert unseen(ledger) == []


def test_retraction(ledger):
    ledger.sql("comment on column inc.number is 'Theirs. [PII; from raw.accounts.iban]'")
    assert ledger.comments("staff") == {"badge": "[PII; declared here]"}
    ledger.edit("models/sources.yml", "sensitivity: PII", "contains_pii: false")
    ledger.dbt("build")
    assert tags(ledger) == {"staff": {"badge": {"contains_pii": False}}}
    assert ledger.sql("select comment from duckdb_columns() where comment != ''") == [("Theirs.",)]


@pytest.mark.parametrize("kept", ["*", "manifest.json"])
def test_slim_ci(ledger, ledger_build, kept):
    (ledger.root / "state").mkdir()
    for file in (ledger.root / "target").glob(kept):
        if file.is_file():
            shutil.copy(file, ledger.root / "state")
    ledger.clean()
    ledger.edit("models/child.sql", "select *", "select id, iban")
    ledger.dbt("build", "-s", "state:modified", "--defer", "--state", "state", "--target", "ci")
    assert list(ledger.statuses()) == ["child", "dbt_inherit-on-run-end-0"]
    assert (tags(ledger), unseen(ledger)) == (tags(ledger_build), [])
    assert "Traced 8 of 8 models" in ledger.cli("check").output


def test_clone(ledger, ledger_build):
    shutil.move(ledger.root / "target", ledger.root / "state")
    ledger.dbt("clone", "--state", "state", "--target", "ci")
    assert tags(ledger) == tags(ledger_build)


def test_project_dir_and_target_path(ledger, ledger_build, tmp_path):
    ledger.clean()
    ledger.edit("profiles.yml", "shop.duckdb", str(ledger.root / "shop.duckdb"))
    places = ("--project-dir", ledger.root, "--profiles-dir", ledger.root, "--target-path", "out")
    ledger.dbt("build", *places, cwd=tmp_path)
    assert ledger.cli("check", "--target-path", "out").code == 0
    assert not (ledger.root / "target").exists()
    shutil.move(ledger.root / "out", ledger.root / "target")
    assert tags(ledger) == tags(ledger_build)


def test_microbatch_unit_tests_and_hooks_that_read_the_graph(tmp_path):
    files = {
        "models/events.sql": "{{ config(event_time='day') }} "
        "select current_date::timestamp as day, ssn from {{ ref('stg') }}",
        "models/batched.sql": "{{ config(materialized='incremental', event_time='day', "
        "incremental_strategy='microbatch', batch_size='year', begin='2025-01-01', "
        "post_hook='{{ note_label() }}') }} select * from {{ ref('events') }}",
        "macros/note_label.sql": """{% macro note_label() %}{% if execute %}
            create or replace table seen as select
            '{{ graph.nodes[model.unique_id].columns.ssn.meta.sensitivity }}' as label
        {% endif %}{% endmacro %}""",
        "models/unit.yml": """
            unit_tests:
              - name: passes_rows_on
                model: mart
                given: [{input: ref('stg'), rows: [{id: 1, ssn: x}]}]
                expect: {rows: [{id: 1, ssn: x}]}
        """,
    }
    shop = create_shop(tmp_path, files)
    shop.dbt("build", vars=ENFORCE)
    assert applied(shop, "batched.ssn", "mart.ssn") == ["identity", "identity"]
    assert shop.comments("batched") == {"ssn": MARKER}
    assert shop.sql("select label from seen") == [("PII",)]


def test_several_projects_in_one_process(ledger, ledger_build, tmp_path):
    shop = create_shop(tmp_path / "other", name="other")
    shop.edit("profiles.yml", "other.duckdb", str(shop.root / "other.duckdb"))
    there = ["--project-dir", str(shop.root), "--profiles-dir", str(shop.root)]
    calls = (["parse"], ["run", "--reuse"], ["build", *there], ["build"])
    output = ledger.dbt(entry=(invoke_each, *calls)).output
    assert output.count("dbt-inherit: Traced") == 3
    assert tags(ledger) == tags(ledger_build)
    assert shop.meta("mart.ssn")["inherited_from"] == ["raw.people.ssn"]


def test_moved_seam(ledger):
    assert ledger.dbt("run", entry=(with_moved_seam,)).output.count("has moved") == 1
    ledger.dbt("run", entry=(with_moved_seam,), vars=ENFORCE, expect=1)
