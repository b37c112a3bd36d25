"""Turns the declarations that reach a column into the meta keys that people read."""

from collections.abc import Iterable
from types import MappingProxyType
from typing import Any, NamedTuple

from dbt_inherit.inheritance.declarations import Claim, Declaration
from dbt_inherit.inheritance.flows import Flow, surviving
from dbt_inherit.inheritance.graph import ColumnGraph
from dbt_inherit.model.project import Meta
from dbt_inherit.model.results import Cause, Origin, Override
from dbt_inherit.model.shape import ColumnRef
from dbt_inherit.model.transformation import (
    PROTECTIVE,
    STATISTICAL,
    Paths,
    Transformation,
    least_protective,
    net,
)
from dbt_inherit.model.values import distinct
from dbt_inherit.policy.keys import ATTRIBUTES, FLAGS
from dbt_inherit.policy.labels import CARRYING, Label, in_order

# One value is in force on a column, so the column's own stands.
_OWN_WINS = ("masking_policy", "retention")


class Inherited(NamedTuple):
    origins: tuple[Origin, ...] = ()
    claims: tuple[Claim, ...] = ()
    meta: Meta = MappingProxyType({})
    tags: tuple[str, ...] = ()
    causes: tuple[Cause, ...] = ()
    overrides: tuple[Override, ...] = ()
    description: str = ""


NOTHING = Inherited(meta={})


class _Arrival(NamedTuple):
    origin: Origin
    declaration: Declaration
    paths: Paths
    claims: list[Claim]
    attributes: dict[str, tuple[Any, ...]]

    @property
    def from_sensitive(self) -> bool:
        return any(label.sensitive for label in self.declaration.labels)

    @property
    def is_statistic(self) -> bool:
        # A null test beside the value itself, as in a guard, is no statistic.
        kinds = {path.transformation for path in self.paths} - {Transformation.COUNTED}
        return self.origin.transformation in STATISTICAL or not kinds.isdisjoint(STATISTICAL)


def inherit(ref: ColumnRef, flow: Flow, graph: ColumnGraph) -> Inherited:
    arrivals = _arrivals(flow, graph)
    upstream = [arrival for arrival in arrivals if arrival.origin.ref != ref]
    claims = tuple(claim for arrival in arrivals for claim in arrival.claims)
    labels = in_order(claim.label for claim in claims)
    attributes = _attributes(ref, arrivals, labels)
    sensitive = [arrival for arrival in upstream if arrival.from_sensitive]
    labelled = [each.origin.transformation for each in arrivals if each.origin.sensitive]
    repeated = [claim for arrival in upstream for claim in arrival.claims]
    settings = (graph.declassification(arrival.origin.ref) for arrival in arrivals)
    overrides = tuple(each.override for each in settings if each and each.to)
    meta = {
        **label_meta(claims),
        **attributes,
        "transformation_applied": sensitive
        and least_protective(arrival.origin.transformation for arrival in sensitive).value,
        "transformed_sensitive": labelled and PROTECTIVE.issuperset(labelled),
        "aggregated_source": any(arrival.is_statistic for arrival in sensitive),
        "requires_approval": any(label.requires_approval for label in labels),
        "declassified_by": distinct(each.approved_by for each in overrides),
        "inherited_from": [arrival.origin.name for arrival in upstream],
        **dict.fromkeys(sorted(c.key for c in repeated if c.key.lower() in FLAGS), True),
        "classifiers": _texts(repeated, "classifiers"),
    }
    return Inherited(
        tuple(arrival.origin for arrival in arrivals),
        claims,
        {key: value for key, value in meta.items() if value or key in attributes},
        tuple(_texts(repeated, "tags")),
        tuple(
            Cause("classifications", rule, arrival.origin.name)
            for arrival in arrivals
            if arrival.claims
            for rule in sorted(
                {claim.rule for claim in arrival.claims if claim.rule}
                | {rule for origin, rule in flow.routes if origin == arrival.origin.ref}
            )
        ),
        overrides,
    )


def label_meta(claims: Iterable[Claim]) -> dict[str, Any]:
    claims = list(claims)
    labels = in_order(claim.label for claim in claims)
    if not labels:
        return {}
    spellings = (c.text for c in claims if c.label == labels[-1] and c.key == "sensitivity")
    return {
        "classifications": [label.name for label in labels],
        "sensitivity": next(spellings, labels[-1].name),
    }


def _arrivals(flow: Flow, graph: ColumnGraph) -> list[_Arrival]:
    reaching = []
    for ref, paths in flow.origins.items():
        declaration = graph.declaration(ref)
        reaching.append((graph.name(ref), ref, paths, declaration))
    reaching.sort(key=lambda each: each[:2])
    at_risk = any(
        label.sensitive
        for _, _, paths, declaration in reaching
        for label in surviving(declaration.labels, paths)
    )
    trusted = flow.covered and not at_risk
    arrivals = []
    for name, ref, paths, declaration in reaching:
        kind = net(paths)
        labels = [
            each for each in surviving(declaration.labels, paths) if each.sensitive or trusted
        ]
        carried = (
            bool(surviving(declaration.labels, paths)) if declaration.claims else kind in CARRYING
        )
        arrival = _Arrival(
            Origin(
                ref,
                name,
                kind,
                tuple(label.name for label in in_order(labels)),
                any(label.sensitive for label in labels),
            ),
            declaration,
            paths,
            [claim for claim in declaration.claims if claim.label in labels],
            {
                key: values
                for key, values in declaration.attributes.items()
                # A note on the quality of a value is true only of its copies.
                if (kind is Transformation.IDENTITY if key == "quality_notes" else carried)
            },
        )
        if (
            labels
            or arrival.attributes
            or (arrival.from_sensitive and kind is not Transformation.ORDERING)
        ):
            arrivals.append(arrival)
    return arrivals


def _attributes(ref: ColumnRef, arrivals: list[_Arrival], labels: list[Label]) -> dict[str, Any]:
    meta: dict[str, Any] = {}
    for key in ATTRIBUTES:
        givers = [arrival for arrival in arrivals if key in arrival.attributes]
        if key in _OWN_WINS:
            givers = [arrival for arrival in givers if arrival.origin.ref == ref] or givers
        values = [value for arrival in givers for value in arrival.attributes[key]]
        if key == "compliance_tags":
            values += [regulation for label in labels for regulation in label.regulations]
        elif key in _OWN_WINS and not values:
            values = [value for label in labels if (value := getattr(label, key))][-1:]
        if values := distinct(values):
            meta[key] = values if len(values) > 1 or key == "compliance_tags" else values[0]
    return meta


def _texts(claims: list[Claim], key: str) -> list[str]:
    return sorted({claim.text for claim in claims if claim.key == key})
