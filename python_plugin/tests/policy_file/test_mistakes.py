"""A mistake in the policy gives the file, the line, the nearest valid spelling and exit 2."""

import pytest

from dbt_inherit.policy.document import MAX_BYTES
from support.manifests import PII, Estate
from support.projects import run_cli

RULE = "rules:\n  - name: a\n"
# `# <` marks the line that the message must name.
MISTAKES = [
    ("lables: {}  # <", "Did you mean `labels`?"),
    ("labels:\n  PII:\n    retension: 1y  # <", "Did you mean `retention`?"),
    ("labels:\n  PIII:  # <\n    retention: 1y", "Did you mean `PII`? A new label needs a `rank`"),
    ("labels:\n  Payroll:\n    rank: high  # <", "`rank` takes a number"),
    ("labels:\n  PII:\n    rank: 5  # <", "would make PII not sensitive"),
    ("labels:\n  pii:\n    aliases: [phi]  # <", "would name both PHI and PII"),
    ("labels:\n  PII: {}\n  pii: {}  # <", "given twice"),
    ("labels:\n  PII:\n    requires_approval: maybe  # <", "takes true or false"),
    ("labels:\n  PII:\n    retention:  # <", "needs a value"),
    ("labels:\n  PII:\n    retention: null  # <", "needs a value"),
    ("labels:\n  PII:\n    aliases: {a: b}  # <", "takes text"),
    ("labels:\n  ' ': {rank: 45}  # <", "needs a name"),
    ("labels: [PII]  # <", "takes keys and values"),
    ("presets:\n  - GDPR\n  - HIPPA  # <", "Did you mean `HIPAA`?"),
    ("propagation: everywhere  # <", "It takes hierarchy_and_lineage, hierarchy, lineage, none"),
    ("transformations:\n  mask_length: -1  # <", "less than the minimum"),
    ("transformations:\n  mask_length: 2.5  # <", "a whole number"),
    ("transformations:\n  passes:\n    hashed:\n      PIL: no  # <", "Did you mean `PII`?"),
    ("transformations:\n  functions:\n    hashed: f\n    decrypted: F  # <", "both hashed and"),
    ("rules:\n  - when: {}  # <\n    then: {}", "needs `name`"),
    ("rules: approval  # <", "takes keys and values"),
    (RULE + "    when: {labels: PIII}  # <\n    then: {}", "Did you mean `PII`?"),
    (RULE + "    when: {}\n    then: {access_tier: higest}  # <", "Did you mean `highest`?"),
    (RULE + "    when: {}\n    then: {meta: {sensitivity: Public}}  # <", "cannot be set here"),
    (RULE + "    when: {}\n    then: {meta: {a: !!python/name:len x}}  # <", "not valid YAML"),
    (RULE + "    when: {}\n    then: {}\n    review_by: 01/02/2027  # <", "such as 2027-06-30"),
    (RULE + "    when: {}\n    then: {}\n    review_by: 2027-02-30  # <", "such as 2027-06-30"),
    (RULE + "    when: {}\n    then: {}\nroutes:\n  - {name: A, via: names}  # <", "another rule"),
    ("routes:\n  - name: a\n    via: upstrem  # <", "Did you mean `upstream`?"),
    ("attributes:\n  - name: a\n    attribute: domain  # <", "meta.<key>"),
    ("attributes:\n  - {name: a, attribute: description, mode: replace}  # <", "only ever filled"),
    ("boundaries:\n  - name: a\n    in:\n      paht: marts  # <", "Did you mean `path`?"),
    ("boundaries:\n  - name: a\n    in:\n      access: pubic  # <", "Did you mean `public`?"),
    ("boundaries:\n  - name: a\n    in:\n      path:  # <", "needs a value"),
    ("access:\n  roles:  # <\n    analyst: open", "no rule sets an `access_tier`"),
    ("masking:\n  default: hashed  # <", "Did you mean `hash`?"),
    ("checks:\n  severity:\n    stale-row: off  # <", "Did you mean `stale-rows`?"),
    ("checks:\n  severity:\n    stale-rows: warn  # <", "Did you mean `warning`?"),
    ("checks:\n  names:\n    - {words: badge, label: PIL}  # <", "Did you mean `PII`?"),
    ("marker: '{{ label }}'  # <", "Did you mean `labels`?"),
    ("marker: '{{ labels'  # <", "not Jinja"),
    ("marker: '{{ labels | jion }}'  # <", "not Jinja"),
    ("marker: '{{ labels + 1 }}'  # <", "does not render"),
    ("marker: '{{ origins[0] }}'  # <", "does not render"),
    ("marker: '{{ 9 ** 99 ** 99 }}'  # <", "may not use `**`"),
    (RULE + "    then: {meta: {a: !!int ''}}  # <", "not a value that YAML can read"),
    (RULE + f"    then: {{meta: {{a: 0x{'f' * 300}}}}}  # <", "not a value that YAML can read"),
    ('marker: "\\UFFFFFFFF"  # <', "this escape or number is invalid"),
    ('marker: "\\ud800"  # <', "half a character"),
    ('"two\\nlines": 1  # <', "`two\\nlines` is not a key"),
    ("version: 2  # <\nnovelty: true", "upgrade"),
    ("version: 2  # <\nchecks: {novelty: true}", "upgrade"),
    ("novelty: true\nversion: 2  # <", "upgrade"),
    ("labels:\n\tPII: {}  # <", "Use spaces, not tabs"),
    ("version:\xa01\nlabels: {}  # <", "no-break spaces"),
    ("labels: *missing  # <", "not valid YAML"),
    ("version: 1\n---  # <\nversion: 1", "not valid YAML"),
    ("- labels  # <", "takes keys and values"),
]


@pytest.fixture
def check(tmp_path):
    Estate().source("people", ssn=PII).save(tmp_path / "target")

    def check(content):
        (tmp_path / "dbt_inherit.yml").write_bytes(content)
        outcome = run_cli("check", "--project-dir", tmp_path)
        assert outcome.code == 2
        assert outcome.output.count("\n") == 1, outcome.output
        return outcome.output

    return check


@pytest.mark.parametrize(("text", "advice"), MISTAKES)
def test_mistake(check, text, advice):
    line = text[: text.index("# <")].count("\n") + 2
    message = check(f"# Our policy\n{text}\n".encode())
    assert f"dbt_inherit.yml:{line}: " in message
    assert advice in message


def test_another_encoding(check):
    assert "Save it as UTF-8" in check("labels: {Gehälter: {rank: 45}}".encode("cp1252"))


def test_too_large(check):
    assert "larger than 1,000,000 bytes" in check(b"#" * (MAX_BYTES + 1))


@pytest.mark.parametrize("value", ["[" * 1000 + "]" * 1000, "&loop [*loop]"], ids=["deep", "loop"])
def test_endless_nesting(check, value):
    text = f"{RULE}    then:\n      meta:\n        a: {value}"
    assert "nested too deeply, or refers to itself" in check(text.encode())


def test_aliases_that_multiply(check):
    levels = "".join(f"        k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 10}]\n" for n in range(9))
    text = f"{RULE}    then:\n      meta:\n        k0: &k0 x\n{levels}"
    assert "its aliases make it larger than 1,000,000 bytes" in check(text.encode())


def test_too_many_values(check):
    assert "more than 100,000 values" in check(b"access: {tiers: '%s'}" % (b"a," * 100_001))


def test_a_number_that_json_lacks_stays_text():
    text = f"{RULE}    when: {{}}\n    then: {{meta: {{a: .nan, b: -.inf, c: 1.5}}}}"
    assert Estate().governed(text).policy.rules[0].sets == {"a": ".nan", "b": "-.inf", "c": 1.5}
