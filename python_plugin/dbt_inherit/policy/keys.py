"""The meta keys that mean something to us."""

from dbt_inherit.model.stamp import SETTINGS_KEY

LABEL_KEYS = ("sensitivity", "classifications")
FLAGS = {
    **{
        f"{prefix}{label.lower()}": label
        for label in ("PII", "PHI", "PCI")
        for prefix in ("", "contains_", "has_", "is_")
    },
    "sensitive": "Confidential",
    "is_sensitive": "Confidential",
}
LABELLING_KEYS = frozenset((*LABEL_KEYS, *FLAGS))
ATTRIBUTES = ("pii_type", "compliance_tags", "masking_policy", "retention", "quality_notes")
TERM_KEY = "glossary_term"
RULES_KEY = "policy_rules"
# No rule may write these as plain meta, or it could make a sensitive column look clean.
RESERVED_KEYS = frozenset(
    (
        *(*LABEL_KEYS, *FLAGS, SETTINGS_KEY, RULES_KEY, "classifiers", "inherited_from"),
        *("transformation_applied", "transformed_sensitive", "aggregated_source"),
        *("requires_approval", "access_tier", "sensitive_columns", "declassified_by"),
    )
)
