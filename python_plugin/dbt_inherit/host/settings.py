"""The vars that say what one run does."""

from dataclasses import dataclass, fields

from dbt_inherit.model.project import Meta
from dbt_inherit.model.values import as_flag


@dataclass(frozen=True)
class Settings:
    enabled: bool = True
    enforce: bool = False
    comments: bool = True
    audit: bool = True
    write_yml: bool = False


def read_settings(values: Meta) -> tuple[Settings, list[str]]:
    """Also returns what was wrong. A gate that may have been asked for is shut."""
    flags, problems = {}, []
    for setting in fields(Settings):
        value = values.get(setting.name)
        flag = setting.default if value in (None, "") else as_flag(value)
        if flag is None:
            problems.append(
                f"The var `dbt_inherit_{setting.name}` takes true or false, not {value!r}."
            )
            flag = setting.name == "enforce" or setting.default
        flags[setting.name] = bool(flag)
    return Settings(**flags), problems
