"""Applies the policy's attributes and when/then rules to what a column or table inherited."""

from collections.abc import Iterable
from typing import Any

from dbt_inherit.inheritance.attributes import Arrival
from dbt_inherit.inheritance.column_meta import Inherited
from dbt_inherit.inheritance.graph import ColumnGraph
from dbt_inherit.model.lineage import EVERY_COLUMN
from dbt_inherit.model.project import Meta
from dbt_inherit.model.results import Cause
from dbt_inherit.model.shape import ColumnRef
from dbt_inherit.model.values import as_list, distinct
from dbt_inherit.policy.keys import RULES_KEY
from dbt_inherit.policy.rules import Rule


def with_attributes(found: Inherited, arrivals: Iterable[Arrival], graph: ColumnGraph) -> Inherited:
    for rule, key, own, offers in arrivals:
        values = [offer.value for offer in offers]
        meta = dict(found.meta)
        current = as_list(meta.get(key)) or own
        if key == "tags":
            found = found._replace(tags=tuple(sorted({*found.tags, *values})))
        elif rule.mode == "fill" and current:
            continue
        elif key == "description":
            found = found._replace(description=min(offers, key=lambda each: each[:2]).value)
        elif rule.mode == "append":
            meta[key] = distinct([*current, *values])
        else:
            meta[key] = values if len(values) > 1 or key == "compliance_tags" else values[0]
        origins = sorted({_name(offer.origin, graph) for offer in offers})
        meta["inherited_from"] = sorted({*meta.get("inherited_from", ()), *origins})
        causes = (Cause(key, rule.name, origin) for origin in origins)
        found = found._replace(meta=meta, causes=(*found.causes, *causes))
    return found


def _name(ref: ColumnRef, graph: ColumnGraph) -> str:
    return graph.project.nodes[ref.node].name if ref.column == EVERY_COLUMN else graph.name(ref)


def with_rules(ref: ColumnRef, found: Inherited, graph: ColumnGraph) -> Inherited:
    """Rules all see the column as it was inherited. A later one wins, but never lowers a tier."""
    if not (found.claims or found.meta.get("aggregated_source")):
        return found
    meta, causes = dict(found.meta), list(found.causes)
    for rule in graph.policy.rules:
        if not (_applies(rule, found.meta) and graph.passes(rule.when.within, ref)):
            continue
        sets = dict(rule.sets)
        if rule.steward_is_stakeholder:
            named = (name for each in found.origins for name in graph.project.stewards(each.ref))
            sets["stakeholders"] = sorted(named)
        for key, value in sets.items():
            if key in ("compliance_tags", "stakeholders"):
                value = distinct([*as_list(meta.get(key)), *as_list(value)])
            elif key == "access_tier":
                value = max(value, meta.get(key, value), key=graph.policy.tiers.index)
            if value != []:
                meta[key] = value
                causes.append(Cause(key, rule.name))
    return found._replace(meta=meta, causes=tuple(causes))


def _applies(rule: Rule, meta: Meta) -> bool:
    when, labels = rule.when, set(meta.get("classifications", ()))
    return (
        labels.issuperset(when.labels)
        and (not when.any_label or not labels.isdisjoint(when.any_label))
        and when.protected in (None, "transformed_sensitive" in meta)
        and when.aggregated in (None, "aggregated_source" in meta)
        and (
            not when.transformation
            or meta.get("transformation_applied", "identity") in when.transformation
        )
    )


def with_rule_names(found: Inherited) -> Inherited:
    if not found.causes:
        return found
    meta: dict[str, Any] = dict(found.meta)
    if origins := meta.pop("inherited_from", None):
        meta["inherited_from"] = origins  # after whatever the rules have added
    return found._replace(meta={**meta, RULES_KEY: distinct(each.rule for each in found.causes)})
