"""dbt, with part of the plugin missing or broken."""

import sys
from importlib import import_module

from support.dbt_process import dbt_main


def without_plugin(*args):
    from dbt.plugins.manager import PluginManager

    assert "dbt_inherit.host.patches" not in sys.modules
    PluginManager.get_prefixed_modules = classmethod(lambda cls: {})
    dbt_main(*args)


def with_fault(module, name, *args):
    def fail(*_, **__):
        raise ZeroDivisionError("planted")

    setattr(import_module(module), name, fail)
    dbt_main(*args)
