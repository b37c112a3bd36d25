"""The `dbt-inherit` command."""
