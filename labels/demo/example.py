from dataclasses import dataclass

from labels.rules.flows import Flow


@dataclass(frozen=True)
class Example:
    slug: str
    name: str
    description: str
    guidelines: str
    flow: Flow
    classes: list[str]
    items: list[dict[str, object]]
    truth: dict[str, str]
    """Only the simulated reviewers know it. It is never imported."""
    warm_up: int
    """How many items were fully reviewed before the first run."""
