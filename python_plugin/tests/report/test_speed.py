"""A large project opens at once."""

import pytest

from benchmarks.artifacts import catalog_of, manifest_of
from benchmarks.estate import generate
from support.manifests import Estate

LIMIT_MS = 2000
TRIES = 5
# The second frame starts only when the first has been painted.
PAINTED = """() => new Promise(done =>
    requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now()))))"""


@pytest.fixture(scope="module")
def tables():
    return generate(1680, 20, seed=1)


@pytest.fixture(scope="module")
def large(shared_reader, tables):
    estate = Estate()
    estate.manifest, estate.catalog = manifest_of(tables), catalog_of(tables)
    return shared_reader.report(estate)


@pytest.mark.parametrize(
    ("view", "content"),
    [
        ("overview", ".breakdown"),
        ("columns?q=pii", "tbody tr"),
        ("lineage?table=source.estate.raw.table_0&column=field_0", ".edge"),
    ],
)
def test_opens_2100_tables_within_two_seconds(reader, tables, large, view, content):
    assert len(tables) == 2100
    times = []
    # Other work on the machine only ever adds time, so one fast opening settles it.
    while len(times) < TRIES and min(times, default=LIMIT_MS) >= LIMIT_MS:
        times.append(reader.open(large, view).evaluate(PAINTED))
    print(f"{view}: {min(times):.0f} ms")
    assert min(times) < LIMIT_MS, times
    assert reader.page.locator(content).count() > 0
