"""Ways into `dbt-inherit verify` for a fresh process, as dbt keeps state in its own."""

import sys

from dbt_inherit.cli.main import main


def verify(*args):
    main(["verify", *args], prog_name="dbt-inherit")


def verify_on_terminal(*args):
    sys.stderr.isatty = lambda: True
    verify(*args)


def verify_without_dbt(*args):
    sys.modules["dbt.adapters.factory"] = None
    verify(*args)
