"""Findings for a terminal."""

from dataclasses import replace

from dbt_inherit.outputs.findings.verdict import Verdict
from dbt_inherit.outputs.summary import finding_text, summary_lines
from dbt_inherit.outputs.tables import one_line


def render(verdict: Verdict) -> str:
    blocks = [
        finding_text(replace(finding, file=one_line(str(at)), message=one_line(finding.message)))
        for finding, at in verdict.findings
    ]
    return "\n\n".join([*blocks, "\n".join(summary_lines(verdict.result))]) + "\n"
