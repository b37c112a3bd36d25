"""Several dbt invocations in one process."""

from dbt.cli.main import dbtRunner


def invoke_each(*invocations):
    """Each is a list of arguments. `--reuse` passes on the manifest of the last `parse`."""
    manifest = None
    for arguments in invocations:
        reused = manifest if "--reuse" in arguments else None
        outcome = dbtRunner(reused).invoke([each for each in arguments if each != "--reuse"])
        assert outcome.success, outcome.exception
        if arguments[0] == "parse":
            manifest = outcome.result
