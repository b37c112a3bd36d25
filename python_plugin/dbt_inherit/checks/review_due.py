"""A rule of the policy is past its `review_by` date. It stays in force."""

from collections.abc import Iterator

from dbt_inherit.model.results import Finding, Severity
from dbt_inherit.policy.policy import Policy

NAME = "review-due"


def review_due(policy: Policy) -> Iterator[Finding]:
    for rule in policy.named:
        if rule.review_by and rule.review_by < policy.today:
            message = (
                f"`{rule.name}` (line {rule.line}) was due for review on {rule.review_by}. "
                "Review it, and move its `review_by`."
            )
            yield Finding(NAME, Severity.WARNING, "", None, policy.file, message, rule=rule.name)
