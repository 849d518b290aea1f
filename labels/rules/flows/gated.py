"""One review where a model backs the answer, and two then tie-break elsewhere."""

from collections.abc import Sequence
from dataclasses import replace

from labels.rules.confidence import Vote
from labels.rules.enums import Source
from labels.rules.flows.base import Facts, Outcome, Policy
from labels.rules.flows.two_then_tiebreak import TwoThenTiebreak
from labels.rules.gate import DISPUTED, Audit
from labels.rules.reasons import Reason, Route


class Gated(TwoThenTiebreak):
    title = "Gated"
    description = (
        "If a model finds the first answer very likely right, it becomes the label at once. Other "
        "items get two reviews and a tie-break. The labels are about as good, and cost less."
    )
    effect_on_started_items = (
        "Those with one review get a second, unless the gate keeps the first answer."
    )
    has_gate = True

    def decide(self, policy: Policy, facts: Facts) -> Outcome:
        if not facts.answers:
            return Outcome(Reason.NEEDS_REVIEW, slots=1)
        if len(facts.answers) > 1 or facts.route is not None:
            return super().decide(policy, facts)

        (answer,) = facts.answers
        score = facts.posterior[answer] if facts.posterior and facts.is_scored else None
        route = _route_first_answer(policy, answer, score, facts.draw)
        threshold = policy.gate.thresholds.get(answer) if policy.gate else None
        outcome = Outcome(route, slots=2, route=route, score=score, threshold=threshold)
        if route is Route.KEPT:
            return replace(outcome, slots=1, label=answer, source=Source.GATE)
        if route is Route.RESTRICTED:
            return replace(outcome, slots=1, label=answer, source=Source.REVIEW)
        return outcome

    def usual_costs(self, budget: float) -> tuple[float, ...]:
        # The lowest and the highest in the benchmarks.
        return (1.3, 2.0)

    def needs_posterior(self, answers: int, route: str, *, is_gate_open: bool) -> bool:
        return is_gate_open and answers == 1 and not route

    def depends_on_the_item(self, answers: int, *, has_run: bool) -> bool:
        return answers == 1


def _route_first_answer(policy: Policy, answer: int, score: float | None, draw: float) -> Route:
    always = answer in policy.always_second
    confident = policy.gate is not None and score is not None and policy.gate.keeps(answer, score)
    if draw < policy.audit_share:
        if score is not None and score < DISPUTED:
            return Route.AUDIT_OF_DISPUTED
        return Route.AUDIT_OF_KEPT if confident and not always else Route.AUDIT

    # Above the audit's share the draw is still uniform, so it also picks the lead's share.
    outside_share = draw >= policy.audit_share + (1 - policy.audit_share) * policy.further_share
    if not always and (answer in policy.never_second or outside_share):
        return Route.RESTRICTED
    if policy.gate is None or score is None:
        restricts = policy.never_second or policy.further_share < 1
        return Route.UNGATED_CHOSEN if restricts else Route.UNGATED
    if always:
        return Route.ALWAYS_SECOND
    return Route.KEPT if confident else Route.DOUBTED


def audit_of(route: str, votes: Sequence[Vote], outcome: Outcome) -> Audit:
    return Audit(
        was_kept=route == Route.AUDIT_OF_KEPT,
        was_disputed=route == Route.AUDIT_OF_DISPUTED,
        is_overturned=outcome.label != votes[0].answer,
        is_outvoted={vote.reviewer: outcome.label != vote.answer for vote in votes},
    )
