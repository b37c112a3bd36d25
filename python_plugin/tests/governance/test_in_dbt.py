"""The policy in a real build."""

import shutil

import pytest

from support.shop import ENFORCE, create_shop

FILES = {
    "dbt_inherit.yml": """
        routes: [{name: back, via: upstream}]
        attributes: [{name: words, attribute: description}]
        boundaries: [{name: keep-out, in: {path: public}}]
    """,
    "models/spine.sql": "select current_date as date_day",
    "models/events.sql": "select *, current_date as made_on from {{ ref('stg') }}",
    "models/public/open.sql": "select md5(ssn) as k from {{ ref('stg') }}",
    "models/more.yml": """
        models:
          - name: spine
            time_spine: {standard_granularity_column: date_day}
            columns: [{name: date_day, granularity: day}]
          - name: stg
            columns: [{name: ssn, description: The number., data_tests: [not_null]}]
          - name: mart
            columns:
              - {name: email, config: {meta: {sensitivity: PII}}}
              - name: id
                config:
                  meta:
                    dbt_inherit:
                      declassify: {to: Public, reason: r, approved_by: dpo, expires: 2999-01-01}
        exposures:
          - {name: board, type: dashboard, owner: {name: bi}, depends_on: [ref('mart')]}
        semantic_models:
          - name: events
            model: ref('events')
            defaults: {agg_time_dimension: made_on}
            entities: [{name: event, type: primary, expr: id}]
            dimensions: [{name: made_on, type: time, type_params: {time_granularity: day}}]
            measures:
              - {name: top, agg: max, expr: ssn}
              - {name: people, agg: count_distinct, expr: ssn}
        metrics:
          - {name: top, label: Top, type: simple, type_params: {measure: top}}
          - {name: people, label: People, type: simple, type_params: {measure: people}}
    """,
    "models/mart.sql": "select id, ssn, email from {{ ref('stg') }}",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    setup = "alter table raw.people add column email text"
    project = create_shop(tmp_path_factory.mktemp("shop"), FILES, setup)
    project.dbt("build", vars=ENFORCE)
    return project


def test_label_from_downstream_settles_the_source_on_the_first_build(shop):
    assert shop.meta("stg.email")["policy_rules"] == ["back"]
    assert shop.findings() == []


def test_description_travels_when_asked(shop):
    description = shop.node("mart")["columns"]["ssn"]["description"]
    assert description == "The number. [PII; from raw.people.ssn]"


def test_consumers_get_the_labels_of_what_they_read(shop):
    manifest = shop.artifact("manifest")
    found = {
        key.replace(".shop", ""): entry["config"]["meta"].get("sensitive_columns")
        for section in ("exposures", "semantic_models", "metrics")
        for key, entry in manifest[section].items()
    }
    assert found == {
        "exposure.board": ["mart.ssn", "mart.email"],
        "semantic_model.events": ["events.ssn"],
        "metric.top": ["events.ssn"],
        "metric.people": None,
    }


def test_nothing_counts_as_modified_and_a_boundary_blocks(shop, tmp_path):
    project = shop.copy(tmp_path)
    shutil.move(tmp_path / "target", tmp_path / "state")
    project.edit("models/public/open.sql", "md5(ssn)", "ssn")
    output = project.dbt(
        "build", "-s", "state:modified", "--state", "state", vars=ENFORCE, expect=1
    ).output
    assert project.statuses() == {"open": "error", "dbt_inherit-on-run-end-0": "success"}
    assert "raw.people.ssn -> stg.ssn -> open.k" in output
    assert project.sql("select length(k) from open") == [(32,)]
    listed = project.dbt("ls", "-q", "-s", "state:modified", "--state", "state").output
    assert listed.split() == ["shop.public.open"]
