"""Findings for a script."""

import json

from dbt_inherit.outputs.exports.json_result import finding_json
from dbt_inherit.outputs.findings.verdict import Verdict

SCHEMA_VERSION = 1


def render(verdict: Verdict) -> str:
    result = verdict.result
    document = {
        "schema_version": SCHEMA_VERSION,
        "project": result.project.name,
        "summary": {
            "errors": len(result.errors),
            "warnings": len(result.findings) - len(result.errors),
            "accepted": len(result.accepted),
            "unseen_models": len(verdict.unseen),
        },
        "findings": [{**finding_json(each), **at._asdict()} for each, at in verdict.findings],
        "unseen": verdict.unseen,
        "failed_on": verdict.faults,
    }
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"
