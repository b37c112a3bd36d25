import pytest

from support.ledger import built_ledger


@pytest.fixture(scope="session")
def ledger_build(tmp_path_factory):
    return built_ledger(tmp_path_factory.mktemp("ledger"))


@pytest.fixture
def ledger(ledger_build, tmp_path):
    """A copy of the ledger project after one full build."""
    return ledger_build.copy(tmp_path / "project")
