"""The same few examples in every run. `FUZZ=100` takes 100 times as many, and new ones."""

import os

from hypothesis import HealthCheck, settings

_FUZZ = int(os.environ.get("FUZZ", "0"))


def examples(count):
    return settings(
        max_examples=count * (_FUZZ or 1),
        derandomize=not _FUZZ,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
