"""Comments on a real PostgreSQL server."""

import pytest

from support.sabotage import without_plugin
from support.shop import FILES, MARKER, SETUP

AWKWARD = "It's 100% \\' \\n \"so\"; -- $$ $dbt_comment_literal_block$ %s {x}\n税番号 \\"
KINDS = ["stg", "mart", "frozen", "growing", "history"]
MIXED = "[PII; from Legacy.Staff.TaxId]"
SEED_MARKER = "[PII; declared here]"
PROJECT = FILES | {
    "models/frozen.sql": """
        {{ config(materialized='materialized_view') }}
        select id, ssn from {{ source('raw', 'people') }}
    """,
    "models/growing.sql": """
        {{ config(materialized='incremental') }} select id, ssn from {{ source('raw', 'people') }}
    """,
    "models/MixedCase.sql": """
        {{ config(materialized='table', schema='Mixed') }}
        select "TaxId", 1 as taxid, "TaxId" as "a ""b"" c" from {{ source('Legacy', 'Staff') }}
    """,
    "models/legacy.yml": """
        sources:
          - name: Legacy
            tables:
              - name: Staff
                columns: [{name: TaxId, config: {meta: {sensitivity: PII}}}]
    """,
    "snapshots/history.yml": """
        snapshots:
          - name: history
            relation: source('raw', 'people')
            config: {unique_key: id, strategy: check, check_cols: [id]}
    """,
    "seeds/codes.csv": "id,secret\n1,a\n",
    "seeds/codes.yml": """
        seeds:
          - name: codes
            columns: [{name: secret, config: {meta: {sensitivity: PII}}}]
    """,
}
LEGACY = 'create schema "Legacy"; create table "Legacy"."Staff" ("TaxId" text);'
LATER_HOOK = {"on-run-end": ["create table if not exists public.after_hook (n int)"]}


@pytest.fixture(scope="module")
def built(postgres, tmp_path_factory):
    project = postgres.create(tmp_path_factory.mktemp("shop"), PROJECT, SETUP + LEGACY)
    project.first_build = project.dbt("build")
    return project


@pytest.mark.parametrize("table", KINDS)
def test_each_kind_of_relation(built, table):
    assert built.comments(table)["ssn"] == MARKER
    assert "id" not in built.comments(table)


def test_seeds_are_marked_and_sources_are_not(built):
    assert built.comments("codes") == {"secret": SEED_MARKER}
    assert built.comments("people") == built.comments("Staff") == {}
    assert "Could not" not in built.first_build.output


def test_mixed_case_names(built):
    assert built.comments("MixedCase") == {"TaxId": MIXED, 'a "b" c': MIXED}


def test_reading_costs_a_query_or_two_for_each_schema(built):
    # Two schemas of sources, and two that hold eight relations between them.
    assert 4 <= built.read("logs/dbt.log").count("join pg_catalog.pg_attribute a") <= 8


def test_awkward_text_survives_marking_and_retraction(built, tmp_path):
    shop = built.copy(tmp_path)
    shop.sql(f"comment on column analytics.growing.ssn is $x${AWKWARD}$x$")
    shop.sql(f"alter database {shop.database} set standard_conforming_strings = off")
    shop.dbt("run", "--select", "growing")
    assert shop.comments("growing") == {"ssn": f"{AWKWARD} {MARKER}"}

    shop.sql(f"alter database {shop.database} reset standard_conforming_strings")
    for file in ("models/sources.yml", "seeds/codes.yml"):
        shop.edit(file, "PII", "Public")
    shop.dbt("build")
    left = {table: found for table in [*KINDS, "codes"] if (found := shop.comments(table))}
    assert left == {"growing": {"ssn": AWKWARD}}


def test_refused_comments_are_warnings_and_later_hooks_survive(postgres, tmp_path):
    files = FILES | {"models/growing.sql": PROJECT["models/growing.sql"]}
    shop = postgres.create(tmp_path, files, SETUP, **LATER_HOOK)
    # One table belongs to someone else, and the server refuses to comment on the last in order.
    shop.sql(f"""
        create schema analytics authorization {shop.role};
        create table analytics.growing as select * from raw.people;
        grant select, insert on analytics.growing to {shop.role};
        create function refuse() returns event_trigger language plpgsql as $$ begin
            if current_query() like '%"stg"%' then raise insufficient_privilege; end if;
        end $$;
        create event trigger refusal on ddl_command_start when tag in ('COMMENT')
        execute function refuse();
    """)
    output = shop.dbt("build", "--warn-error", vars={"dbt_inherit_enforce": True}).output
    assert output.count("Could not write the column comments") == 2
    assert "the role does not own it" in output
    assert [shop.comments(each) for each in ("growing", "mart", "stg")] == [{}, {"ssn": MARKER}, {}]
    assert shop.sql("select * from public.after_hook") == []

    shop.sql("comment on column analytics.growing.ssn is '[PII; from a.b]'")
    shop.dbt("run-operation", "dbt_inherit.clear_comments", entry=(without_plugin,), expect=1)
    assert shop.comments("mart") == {}


def test_source_in_a_hidden_schema_is_open(postgres, tmp_path):
    shop = postgres.create(tmp_path, FILES)
    shop.sql(SETUP)
    shop.dbt("compile")
    assert shop.result("stg")["lineage"] == "partial"
    assert shop.meta("mart.ssn")["sensitivity"] == "PII"


def test_bank_has_the_comments_that_it_has_on_duckdb(postgres, bank, tmp_path):
    project = postgres.bank(tmp_path)
    assert "Could not" not in project.dbt("build").output
    nodes = bank.artifact("dbt_inherit")["nodes"].values()
    tables = [node["relation"]["identifier"] for node in nodes if node["relation"]]
    assert project.comments("reg_report")["tax_id"].endswith("[PII; from core.customers.ssn]")
    assert {each: project.comments(each) for each in tables} == {
        each: bank.comments(each) for each in tables
    }
