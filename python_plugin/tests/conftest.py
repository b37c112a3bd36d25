import pytest

from support.projects import DbtProject


@pytest.fixture(scope="session")
def bank(tmp_path_factory):
    """The demo after a plain `dbt build` on an empty warehouse. Copy it before changing it."""
    project = DbtProject.bank(tmp_path_factory.mktemp("bank"))
    project.first_build = project.dbt("build")
    return project
