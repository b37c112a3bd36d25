"""`dbt-inherit export`"""

from pathlib import Path

import click

from dbt_inherit.cli.inputs import Inputs, emit, output_option, reads_project, result_of
from dbt_inherit.outputs.exports import json_result

_FORMATS = {"json": json_result.render}


@click.command()
@reads_project
@click.option(
    "--format", "format_", type=click.Choice(list(_FORMATS), case_sensitive=False), default="json"
)
@output_option
def export(inputs: Inputs, format_: str, output: Path | None) -> None:
    """Write every column's lineage and tags."""
    emit(_FORMATS[format_](result_of(inputs.analyse())), output)
