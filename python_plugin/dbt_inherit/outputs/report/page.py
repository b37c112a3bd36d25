"""Puts the template, the styles, the scripts and the data into one file."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from jinja2 import DictLoader, StrictUndefined, TemplateError, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from dbt_inherit.model.errors import InputError
from dbt_inherit.outputs.report.data import Json
from dbt_inherit.version import __version__

_BASE = "base.html"
_STYLES = ("theme", "layout", "components", "lineage")
# They share one scope, and each may use those before it.
_SCRIPTS = (
    *("dom", "words", "data", "address", "components", "overview", "coverage", "findings"),
    *("overrides", "inventory", "neighbourhood", "layout", "diagram", "lineage", "verdicts"),
    *("review", "glossary", "main"),
)


def render_page(data: Json, template: Path | None = None) -> str:
    script = "".join(_read(f"scripts/{name}.js") for name in _SCRIPTS)
    script = f'"use strict";\n(() => {{\n{script}}})();'
    context = {
        "project": data["project"],
        "date": data["date"],
        "version": __version__,
        "_policy": _content_security_policy(script),
        "_styles": "".join(_read(f"styles/{name}.css") for name in _STYLES),
        "_script": script,
        "_data": _embedded(data),
    }
    environment = SandboxedEnvironment(
        loader=DictLoader({_BASE: _read(_BASE)}), autoescape=True, undefined=StrictUndefined
    )
    if template is None:
        return environment.get_template(_BASE).render(context)
    try:
        page = environment.from_string(template.read_text(encoding="utf-8-sig")).render(context)
    except UnicodeDecodeError:
        raise InputError(f"{template} is not UTF-8 text.") from None
    except TemplateSyntaxError as error:
        raise InputError(f"{template}, line {error.lineno}: {error.message}") from None
    except TemplateError as error:
        raise InputError(f"{template} cannot be rendered: {error!r}.") from None
    if script not in page:
        raise InputError(f'{template} must start with {{% extends "{_BASE}" %}}.')
    return page


def _read(name: str) -> str:
    return files("dbt_inherit.outputs.report").joinpath(name).read_text(encoding="utf-8")


def _embedded(data: Json) -> str:
    """Without a `<`, no text can end the script element or open a comment in it."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _content_security_policy(script: str) -> str:
    """Only our script runs, and nothing is fetched, whatever a template or a description says."""
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src data:; font-src data:; base-uri 'none'; form-action 'none'"
    )
