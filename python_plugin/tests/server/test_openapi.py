"""Generated requests get only the answers that the OpenAPI document promises."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import positive_data_acceptance

EXAMPLES = int(os.environ.get("API_EXAMPLES", "25"))
BOUNDED = settings(
    max_examples=EXAMPLES,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
@pytest.mark.parametrize("operation_id", ["inherit_attributes", "explain_column"])
def test_schemathesis(api, operation_id, mode):
    schema = schemathesis.openapi.from_dict(api.app.openapi())
    operation = schema.find_operation_by_id(operation_id)

    @BOUNDED
    @given(operation.as_strategy(generation_mode=mode))
    def check(case):
        sent = case.as_transport_kwargs(base_url="http://localhost")
        response = api.client.request(
            case.method,
            case.path,
            **{key: sent[key] for key in ("params", "json", "headers") if key in sent},
        )
        # A well-formed request may still name a table that does not exist.
        case.validate_response(response, excluded_checks=[positive_data_acceptance])

    check()


def test_odd_names_and_sql_on_real_sources(api):
    """Random table names never get past the look-up, so these requests start from real ones."""
    names = st.sampled_from(["id", "ssn", "SSN", "people.ssn", "x", "İ", "."]) | st.text(min_size=1)
    tables = st.sampled_from(["raw.people", "raw.cards", "main.safe", "ml.a", "ml.b"])
    words = st.sampled_from(["*", "ssn", ",", "md5(ssn)", "from people", "from a", "(", "as x"])
    rule = st.fixed_dictionaries(
        dict.fromkeys(("source_column", "target_column", "transformation"), names)
    )
    contexts = st.fixed_dictionaries({"rule_application": st.lists(rule, max_size=2)}) | st.builds(
        lambda parts: {"sql": " ".join(["select", *parts])}, st.lists(words | st.text(), max_size=4)
    )

    @settings(BOUNDED, max_examples=EXAMPLES * 4)
    @given(tables, tables, st.lists(names, min_size=1, max_size=3), contexts)
    def check(source, target, columns, context):
        body = api.body(None, sources=source, target=target) | {"lineage_context": context}
        body["target_asset"]["columns"] = columns
        response = api.send(body)
        if response.status_code == 200:
            assert set(columns) <= response.json()["target_column_metadata"].keys()
        else:
            assert response.status_code in (409, 422)

    check()
