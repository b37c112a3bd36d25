"""The macros repeat a little of the plugin, for where it cannot run. The two must agree."""

import pytest

from dbt_inherit.inheritance.declarations import FLAGS, read_declaration
from dbt_inherit.outputs import marker
from dbt_inherit.policy.labels import BUILT_IN, LEVELS
from dbt_inherit.policy.policy import Policy
from support.macros import StandIn


@pytest.fixture(scope="module")
def macros():
    return StandIn("duckdb").macros


def test_same_pattern(macros):
    assert macros.marker_pattern() == marker._MARKER.pattern


@pytest.mark.parametrize("text", ["", "Theirs."])
def test_same_shortening(macros, text):
    for limit in [None, *range(45)]:
        arguments = (text, "[PII, PCI, hashed; from a.b]", ["PII", "PCI"], limit)
        assert macros.fitted(*arguments) == marker.fitted(*arguments)


def test_same_reading_of_declarations(macros):
    names = [label.name for label in BUILT_IN]
    cases = [({key: value}, []) for key in FLAGS for value in (True, "Yes", False, "no", None)]
    cases += [({"Sensitivity": each}, []) for each in (*names, *LEVELS, "Public | PII", ["Own"])]
    cases += [({}, [each]) for each in (*names, *FLAGS, "pii.email", "piiish", "high")]
    cases += [({"classifiers": ["pii.email"]}, []), ({"owner": "pii"}, [])]
    for meta, tags in cases:
        expected = any(label.sensitive for label in read_declaration(meta, tags, Policy()).labels)
        assert macros.declares_label({"meta": meta, "tags": tags}, None) == expected, (meta, tags)
