"""Ready-made `labels` sections. A starting point, and no legal advice."""

from typing import Any

PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "GDPR": {
        "PII": {"regulations": ["GDPR"], "aliases": ["personal_data"]},
        "PHI": {"regulations": ["GDPR"]},
        "PCI": {"regulations": ["GDPR"]},
        "Special Category": {
            "rank": 55,
            "regulations": ["GDPR"],
            "aliases": ["special_category"],
            "requires_approval": True,
        },
    },
    "CCPA": {
        "PII": {"regulations": ["CCPA"], "aliases": ["personal_information"]},
        "PCI": {"regulations": ["CCPA"]},
        "SPI": {
            "rank": 52,
            "regulations": ["CCPA"],
            "aliases": ["sensitive_personal_information"],
            "requires_approval": True,
        },
    },
    "HIPAA": {"PHI": {"regulations": ["HIPAA"], "aliases": ["ePHI"], "masking_policy": "null"}},
    "PCI DSS": {
        "PCI": {
            "regulations": ["PCI DSS"],
            "aliases": ["CHD", "cardholder_data"],
            "masking_policy": "mask",
        },
        "SAD": {
            "rank": 65,
            "regulations": ["PCI DSS"],
            "aliases": ["sensitive_authentication_data"],
            "retention": "not after authorization",
            "masking_policy": "null",
            "requires_approval": True,
        },
    },
    "GLBA": {
        "PII": {"regulations": ["GLBA"]},
        "PCI": {"regulations": ["GLBA"]},
        "NPI": {
            "rank": 45,
            "regulations": ["GLBA"],
            "aliases": ["nonpublic_personal_information"],
            "requires_approval": True,
        },
    },
}
