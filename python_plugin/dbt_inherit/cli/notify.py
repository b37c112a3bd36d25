"""`dbt-inherit notify`"""

import json
import os
from pathlib import Path

import click

from dbt_inherit.cli.inputs import PATH, Inputs, emit, output_option, reads_project, result_of
from dbt_inherit.engine.earlier import analyse_state, recorded_snapshot
from dbt_inherit.model.errors import InputError
from dbt_inherit.outputs import notices, webhook
from dbt_inherit.outputs.comparison import compare
from dbt_inherit.outputs.snapshot import Snapshot, snapshot_of
from dbt_inherit.policy.policy import Policy

_FORMATS = {"markdown": notices.render_markdown, "json": notices.render_json}
_URL_VARIABLE = "DBT_INHERIT_WEBHOOK_URL"
_FROM_ENVIRONMENT = f"${_URL_VARIABLE}"


@click.command()
@reads_project
@click.option("--state", type=PATH, required=True, help="A copy of an earlier target folder.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(list(_FORMATS), case_sensitive=False),
    default="markdown",
)
@output_option
@click.option(
    "--webhook",
    "url",
    is_flag=False,
    flag_value=_FROM_ENVIRONMENT,
    metavar="[URL]",
    help=f"Also post any changes to this URL, or without one to {_FROM_ENVIRONMENT}.",
)
def notify(inputs: Inputs, state: Path, format_: str, output: Path | None, url: str | None) -> None:
    """Tell stewards and owners what changed for them."""
    url = None if url is None else _checked_url(url)
    analysis = inputs.analyse()
    if state.resolve() == inputs.target.resolve() and not inputs.manifest:
        click.echo(f"Warning: {state} is today's target folder, not an earlier copy.", err=True)
    comparison = compare(earlier_snapshot(state, analysis.policy), snapshot_of(result_of(analysis)))
    text = _FORMATS[format_](analysis.project.name, comparison)
    emit(text, output)
    if url and comparison.changes:
        webhook.post(url, text if format_ == "json" else json.dumps({"text": text}))
        click.echo("Posted to the webhook.", err=True)


def earlier_snapshot(state: Path, policy: Policy) -> Snapshot:
    if recorded := recorded_snapshot(state):
        return recorded
    analysis = analyse_state(state, policy)
    click.echo(
        f"Warning: {state} has no recorded results, so its manifest is read with today's policy.",
        err=True,
    )
    return snapshot_of(result_of(analysis))


def _checked_url(given: str) -> str:
    url = os.environ.get(_URL_VARIABLE, "") if given == _FROM_ENVIRONMENT else given
    if not url.strip():
        raise InputError(f"--webhook needs a URL: give one, or set {_URL_VARIABLE}.")
    webhook.check_url(url.strip())
    return url.strip()
