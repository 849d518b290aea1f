"""Two independent reviews, and a third if they differ."""

from labels.rules.flows.base import Facts, FlowRules, Outcome, Policy, majority_of
from labels.rules.reasons import Reason

# Reviews for each item, when about 15% of the answers are wrong.
USUAL_COST = 2.3


class TwoThenTiebreak(FlowRules):
    title = "Two, then a tie-break"
    description = "Two people answer, and a third if they differ. It needs no model."
    effect_on_started_items = "Those with one review get a second, and a third if the two differ."

    def decide(self, policy: Policy, facts: Facts) -> Outcome:
        count = len(facts.answers)
        if count < 2:
            return Outcome(Reason.NEEDS_REVIEW, slots=2)
        if count == 2 and facts.answers[0] != facts.answers[1]:
            return Outcome(Reason.NEEDS_REVIEW, slots=3)
        return majority_of(facts.answers)

    def usual_costs(self, budget: float) -> tuple[float, ...]:
        return (USUAL_COST,)
