"""The vars that say what one run does."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from dbt_inherit.model.errors import did_you_mean, nearest
from dbt_inherit.model.project import Meta
from dbt_inherit.model.values import as_flag

_PREFIX = "dbt_inherit_"


@dataclass(frozen=True)
class Settings:
    enabled: bool = True
    enforce: bool = False
    comments: bool = True
    audit: bool = True
    write_yml: bool = False


def read_settings(values: Meta, project_vars: Meta, project: str) -> tuple[Settings, list[str]]:
    """Also returns what was wrong. A gate that may have been asked for is shut."""
    # dbt hides from a package the vars that stand under the project's name. They mean us too.
    scoped = project_vars.get(project)
    scoped = scoped if isinstance(scoped, Mapping) else {}
    known = [_PREFIX + name for name in (*(each.name for each in fields(Settings)), "native_tags")]
    unknown = {
        str(name): value
        for name, value in {**project_vars, **scoped}.items()
        if str(name).lower().startswith(_PREFIX) and name not in known
    }
    problems = [f"`{name}` is not one of our vars.{did_you_mean(name, known)}" for name in unknown]
    flags = {}
    for setting in fields(Settings):
        value = values.get(setting.name)
        if value is None:
            value = scoped.get(_PREFIX + setting.name)
        flag = setting.default if value in (None, "") else as_flag(value)
        if flag is None:
            problems.append(
                f"The var `dbt_inherit_{setting.name}` takes true or false, not {value!r}."
            )
            flag = setting.name == "enforce" or setting.default
        flags[setting.name] = bool(flag)
    flags["enforce"] |= any(
        as_flag(value) and nearest(name, known, cutoff=0.9) == f"{_PREFIX}enforce"
        for name, value in unknown.items()
    )
    return Settings(**flags), problems
