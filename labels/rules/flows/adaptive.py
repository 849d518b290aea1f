"""One review for each item, and the rest of a budget on the labels that are most in doubt."""

from labels.rules.enums import Source
from labels.rules.flows.base import Facts, FlowRules, Outcome, Policy
from labels.rules.reasons import Reason, Route
from labels.rules.weighing import CONFIDENT, weigh


class Adaptive(FlowRules):
    title = "Adaptive budget"
    description = (
        "Each item gets one review, and the rest of your budget goes to the labels most in doubt. "
        "It is the most accurate for its cost, but labels are provisional until the end."
    )
    effect_on_started_items = (
        "Those with a review get a provisional label at once, and further reviews from the budget."
    )
    has_budget = True

    def decide(self, policy: Policy, facts: Facts) -> Outcome:
        count = len(facts.answers)
        if not count:
            return Outcome(Reason.NEEDS_REVIEW, slots=1)
        posterior = facts.posterior
        label, doubt, is_tied = weigh(facts.answers, posterior, policy.shares)
        slots = count if facts.closing else max(count, facts.granted)
        if slots > count:
            reason = Reason.FURTHER
        elif posterior and doubt <= CONFIDENT:
            reason = Reason.CONFIDENT
        elif facts.closing and is_tied and (facts.closing is Reason.EXHAUSTED or not posterior):
            return Outcome(Reason.TIE, slots, route=Route.BUDGET)
        else:
            reason = facts.closing or Reason.WEIGHED
        score = posterior[label] if posterior else None
        return Outcome(reason, slots, label, Source.WEIGHTED, Route.BUDGET, score, doubt=doubt)

    def usual_costs(self, budget: float) -> tuple[float, ...]:
        return (budget,)

    def expected_cost(self, budget: float, measured: float) -> float:
        return budget

    def needs_posterior(self, answers: int, route: str, *, is_gate_open: bool) -> bool:
        return answers > 0

    def depends_on_the_item(self, answers: int, *, has_run: bool) -> bool:
        return has_run
