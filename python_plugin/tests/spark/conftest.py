"""`make test-spark`: one local Spark for all tests, which dbt-spark's session mode picks up."""

import io
import json
import os
from contextlib import redirect_stdout
from importlib.util import find_spec

import pytest
from dbt.cli.main import dbtRunner

from spark.shop import FILES, RAW_TABLES
from support.projects import DbtProject, Outcome, stage_package

collect_ignore_glob = [] if find_spec("pyspark") else ["test_*.py"]


class SparkProject(DbtProject):
    """Runs dbt in this process, since only one process at a time can open the metastore."""

    spark = None

    def dbt(self, *args, vars=None, expect=0):
        folders = ["--project-dir", str(self.root), "--profiles-dir", str(self.root)]
        options = ["--no-use-colors", "--vars", json.dumps(vars or {})]
        self.statements = []
        with redirect_stdout(io.StringIO()) as printed:
            result = dbtRunner(callbacks=[self._record]).invoke([*args, *folders, *options])
        outcome = Outcome(2 if result.exception else int(not result.success), printed.getvalue())
        assert outcome.code == expect, outcome.output
        return outcome

    def _record(self, event):
        if event.info.name == "SQLQuery":
            self.statements.append(event.data.sql)

    def sql(self, query):
        return [tuple(row) for row in self.spark.sql(query).collect()]

    def comments(self, table):
        fields = self.spark.table(table).schema.fields
        return {f.name: f.metadata["comment"] for f in fields if f.metadata.get("comment")}


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    folder = tmp_path_factory.mktemp("spark")
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.master": "local[2]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.driver.extraJavaOptions": f"-Dderby.system.home={folder}",
    }
    session = SparkSession.builder.config(map=settings).enableHiveSupport().getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    yield session
    session.stop()


@pytest.fixture(scope="session")
def shop(spark, tmp_path_factory):
    """After its first build. A test that changes it puts it back."""
    folder = tmp_path_factory.mktemp("shop")
    output = {"type": "spark", "method": "session", "host": "localhost", "schema": "shop"}
    project = SparkProject.create(folder / "project", FILES, output=output)
    project.spark = spark
    stage_package(folder / "package")
    project.write({"packages.yml": "packages: [{local: ../package}]"})
    for statement in RAW_TABLES:
        project.sql(statement)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DO_NOT_TRACK", "1")
        patch.chdir(project.root)  # `dbt deps` moves there, and stays
        project.dbt("deps")
    project.first_build = project.dbt("build")
    return project
