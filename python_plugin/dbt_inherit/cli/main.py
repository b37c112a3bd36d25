"""Exit codes: 0 when clean, 1 on findings of severity error, 2 when it could not run."""

import sys
import traceback
from typing import Any

import click

from dbt_inherit.cli.check import check
from dbt_inherit.cli.diff import diff
from dbt_inherit.cli.explain import explain
from dbt_inherit.cli.export import export
from dbt_inherit.cli.impact import impact
from dbt_inherit.cli.init import init
from dbt_inherit.cli.notify import notify
from dbt_inherit.cli.preview import preview
from dbt_inherit.cli.report import report
from dbt_inherit.cli.serve import serve
from dbt_inherit.cli.suggest import suggest
from dbt_inherit.cli.sync import sync
from dbt_inherit.cli.verify import verify
from dbt_inherit.engine.collector import collecting_rarely
from dbt_inherit.model.errors import InputError
from dbt_inherit.version import __version__


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with collecting_rarely():
                return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
        except OSError as error:
            click.echo(f"Error: cannot use {error.filename}: {error.strerror}.", err=True)
        except Exception:  # noqa: BLE001 - exit 1 would read as a finding
            traceback.print_exc()
        sys.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="dbt-inherit")
def main() -> None:
    """Tag a dbt source column once, and every column made from it inherits the tag."""


for command in (
    check,
    diff,
    explain,
    export,
    impact,
    init,
    notify,
    preview,
    report,
    serve,
    suggest,
    sync,
    verify,
):
    main.add_command(command)
