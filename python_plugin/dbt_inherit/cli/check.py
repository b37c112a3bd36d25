"""`dbt-inherit check`"""

import sys
from pathlib import Path

import click

from dbt_inherit.cli.inputs import Inputs, reads_project, result_of
from dbt_inherit.engine.analysis import Analysis
from dbt_inherit.model.results import Result
from dbt_inherit.outputs.files import write_atomically
from dbt_inherit.outputs.summary import count, finding_text, summary_lines
from dbt_inherit.policy.baseline import BASELINE_FILE, render_baseline


@click.command()
@click.option("--update-baseline", is_flag=True, help="Accept today's findings, and exit 0.")
@reads_project
def check(inputs: Inputs, update_baseline: bool) -> None:
    """List the findings. Exits 1 if one is an error."""
    analysis = inputs.analyse()
    result = result_of(analysis)
    if update_baseline:
        _update_baseline(inputs.root / BASELINE_FILE, analysis, result)
        return
    for finding in result.findings:
        click.echo(finding_text(finding) + "\n")
    click.echo("\n".join(summary_lines(result)))
    sys.exit(1 if result.errors else 0)


def _update_baseline(path: Path, analysis: Analysis, result: Result) -> None:
    """What is mended drops out. What this run could not see stays."""
    unseen = {node_id for node_id, node in result.nodes.items() if not node.seen}
    keys = {finding.key for finding in (*result.findings, *result.accepted)}
    keys |= {key for key in analysis.policy.baseline if key.node in unseen}
    write_atomically(path, render_baseline(keys).encode())
    click.echo(f"{path} now accepts {count(len(keys), 'finding')}.")
