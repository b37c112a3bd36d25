"""The short text that ends a sensitive column's description and comment."""

import re
from collections.abc import Sequence
from functools import lru_cache

from jinja2 import StrictUndefined, Template, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from dbt_inherit.model.errors import InputError
from dbt_inherit.model.project import Meta
from dbt_inherit.model.results import Origin
from dbt_inherit.model.shape import ColumnRef
from dbt_inherit.model.transformation import Transformation, least_protective

DEFAULT_TEMPLATE = (
    "[{{ labels | join(', ') }}{% if transformation %}, {{ transformation }}{% endif %}; "
    "{% if origins %}from {{ origins[:3] | join(', ') }}"
    "{% if origins[3:] %} and {{ origins[3:] | length }} more{% endif %}"
    "{% else %}declared here{% endif %}]"
)
# A restyled or shortened marker can look like anyone's text, so an invisible character on each
# side identifies it.
_FENCE = "\u2063"
# `macros/comments/marker.sql` has the same pattern.
_MARKER = re.compile(
    rf" ?(?:{_FENCE}[^{_FENCE}]*{_FENCE}"
    r"|\[[^\[\];\n]+; (?:declared here|from [^\s\[\].]+\.[^\[\]\n]+)\])"
)
_BRACKETS = str.maketrans("[]\n", "() ")


@lru_cache(maxsize=8)
def _template(text: str) -> Template:
    return SandboxedEnvironment(undefined=StrictUndefined).from_string(text)


def render_marker(ref: ColumnRef, origins: Sequence[Origin], meta: Meta, style: str | None) -> str:
    """Empty unless the column is sensitive: a marker on every column would be ignored."""
    sensitive = [origin for origin in origins if origin.sensitive]
    if not sensitive:
        return ""
    kind = least_protective(origin.transformation for origin in sensitive)
    values = (
        tuple(label.translate(_BRACKETS) for label in meta["classifications"]),
        "" if kind is Transformation.IDENTITY else kind.value,
        tuple(origin.name.translate(_BRACKETS) for origin in sensitive if origin.ref != ref),
    )
    if style is None:
        return _render(DEFAULT_TEMPLATE, *values)
    text = _render(style, *values).strip()
    return f"{_FENCE}{text}{_FENCE}" if text else ""


@lru_cache(maxsize=4096)
def _render(style: str, labels: Sequence[str], transformation: str, origins: Sequence[str]) -> str:
    try:
        return _template(style).render(
            labels=labels, transformation=transformation, origins=origins
        )
    except TemplateError as error:
        raise InputError(f"The policy's `marker` template does not render: {error}.") from None


def with_marker(text: str, marker: str) -> str:
    return f"{text} {marker}" if text and marker else text or marker


def fitted(text: str, marker: str, labels: Sequence[str], limit: int | None) -> str | None:
    """`text` and the longest form of the marker that fits beside it. None when no form does."""
    shorter = (f"{_FENCE}[{', '.join(some)}]{_FENCE}" for some in (labels, labels[-1:]) if some)
    comments = (with_marker(text, form) for form in (marker, *shorter))
    return next((each for each in comments if limit is None or len(each) <= limit), None)


def without_marker(text: str) -> str:
    """Somebody may have typed after the marker, so it is looked for anywhere."""
    return _MARKER.sub("", text)
