"""The flows: given an item's reviews, ask for another, ask for an expert or set the label."""

from enum import StrEnum

from labels.rules.flows.adaptive import Adaptive
from labels.rules.flows.base import Facts, FlowRules, Outcome, Policy, majority_of
from labels.rules.flows.gated import Gated
from labels.rules.flows.single import Single
from labels.rules.flows.two_then_tiebreak import TwoThenTiebreak
from labels.rules.flows.verify import Verify

__all__ = ["Facts", "Flow", "FlowRules", "Outcome", "Policy", "decide", "majority_of"]


class Flow(StrEnum):
    """Each flow's stored name. Pages list the flows in this order."""

    TWO_THEN_TIEBREAK = "two_then_tiebreak"
    ADAPTIVE = "adaptive"
    GATED = "gated"
    SINGLE = "single"
    VERIFY = "verify"

    @property
    def rules(self) -> FlowRules:
        return _RULES[self]


_RULES = {
    Flow.TWO_THEN_TIEBREAK: TwoThenTiebreak(),
    Flow.ADAPTIVE: Adaptive(),
    Flow.GATED: Gated(),
    Flow.SINGLE: Single(),
    Flow.VERIFY: Verify(),
}


def decide(policy: Policy, facts: Facts) -> Outcome:
    return policy.rules.decide(policy, facts)
