"""One review for each item."""

from labels.rules.enums import Source
from labels.rules.flows.base import Facts, FlowRules, Outcome, Policy, majority_of
from labels.rules.reasons import Reason


class Single(FlowRules):
    title = "Single review"
    description = (
        "The first answer is the label. Retraining still flags the labels that look wrong."
    )
    effect_on_started_items = (
        "Those with one review become final at once, even if somebody else has them open."
    )

    def decide(self, policy: Policy, facts: Facts) -> Outcome:
        if not facts.answers:
            return Outcome(Reason.NEEDS_REVIEW, slots=1)
        if len(facts.answers) == 1:
            return Outcome(Reason.ONE_REVIEW, slots=1, label=facts.answers[0], source=Source.REVIEW)
        return majority_of(facts.answers)

    def usual_costs(self, budget: float) -> tuple[float, ...]:
        return (1,)

    def expected_cost(self, budget: float, measured: float) -> float:
        return 1
