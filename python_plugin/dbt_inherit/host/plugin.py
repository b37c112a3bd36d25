"""dbt's way in. dbt builds what `plugins` lists on every invocation."""

from dbt.plugins.manager import dbtPlugin


class DbtInherit(dbtPlugin):  # type: ignore[misc]
    def initialize(self) -> None:
        from dbt_inherit.host.patches import install

        install()


plugins = [DbtInherit]
