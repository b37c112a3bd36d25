"""`dbt-inherit check`"""

import sys

import click

from dbt_inherit.cli.inputs import Inputs, reads_project, result_of
from dbt_inherit.outputs.summary import finding_text, summary_lines


@click.command()
@reads_project
def check(inputs: Inputs) -> None:
    """List the findings. Exits 1 if one is an error."""
    result = result_of(inputs.analyse())
    for finding in result.findings:
        click.echo(finding_text(finding) + "\n")
    click.echo("\n".join(summary_lines(result)))
    sys.exit(1 if result.errors else 0)
