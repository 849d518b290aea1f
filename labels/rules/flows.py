"""The flows: given an item's reviews, ask for another, ask for an expert or set the label."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from labels.rules.confidence import Belief, Vote
from labels.rules.enums import Source, State, Verdict
from labels.rules.gate import DISPUTED, Audit, Gate
from labels.rules.weighing import CONFIDENT, weigh


class Flow(StrEnum):
    TWO_THEN_TIEBREAK = "two_then_tiebreak"
    GATED = "gated"
    SINGLE = "single"
    ADAPTIVE = "adaptive"
    VERIFY = "verify"


FLOW_NAMES = {
    Flow.TWO_THEN_TIEBREAK: "Two, then a tie-break",
    Flow.ADAPTIVE: "Adaptive budget",
    Flow.GATED: "Gated",
    Flow.SINGLE: "Single review",
    Flow.VERIFY: "Verify a labeled set",
}


class Reason(StrEnum):
    """The rule behind a step in an item's history."""

    NEEDS_REVIEW = "needs_review"
    ONE_REVIEW = "one_review"
    MAJORITY = "majority"
    TIE = "tie"
    NO_REVIEWER = "no_reviewer"
    IMPORTED = "imported"
    EXPERT = "expert"
    REQUESTED = "requested"
    # It has no content and no final label, so nobody can label it.
    ERASED = "erased"
    # Steps that leave the item where it stands.
    VOIDED = "voided"
    GOLD = "gold"
    NOT_GOLD = "not_gold"
    REFERRED = "referred"
    PASSED_ON = "passed_on"
    SENT_BACK = "sent_back"
    SUSPECTED = "suspected"
    MERGED = "merged"
    ERASURE = "erasure"
    # The ways of a first answer in the gated flow.
    KEPT = "kept"
    RESTRICTED = "restricted"
    DOUBTED = "doubted"
    ALWAYS_SECOND = "always_second"
    UNGATED = "ungated"
    UNGATED_CHOSEN = "ungated_chosen"
    AUDIT = "audit"
    AUDIT_OF_KEPT = "audit_of_kept"
    AUDIT_OF_DISPUTED = "audit_disputed"
    # The adaptive flow. The first is also the route of every item that its budget covers.
    WEIGHED = "weighed"
    FURTHER = "further"
    CONFIDENT = "confident"
    BUDGET_SPENT = "budget_spent"
    EXHAUSTED = "exhausted"
    # The verify flow. The first is also the route of every item that the panel has got.
    WITH_PANEL = "with_panel"
    PANEL_CLOSED = "panel_closed"
    VERDICT = "verdict"


AUDIT_ROUTES = (Reason.AUDIT, Reason.AUDIT_OF_KEPT, Reason.AUDIT_OF_DISPUTED)
# Neither the model nor the first answer chose these items for further review, so they are a
# fair sample. None is an item that never met the gate.
UNBIASED_ROUTES = (None, Reason.UNGATED, *AUDIT_ROUTES)


@dataclass(frozen=True, slots=True)
class Policy:
    """A project's choices, and its gate while that is open."""

    flow: Flow
    gate: Gate | None = None
    audit_share: float = 0.05
    always_second: frozenset[int] = frozenset()
    never_second: frozenset[int] = frozenset()
    further_share: float = 1.0
    shares: Belief | None = None
    """The classes' shares, as the run in force found them."""


@dataclass(frozen=True, slots=True)
class Facts:
    """What a flow may know about one item."""

    answers: Sequence[int]
    """The standing reviews, oldest first."""
    draw: float = 0.5
    """The item's own random number in [0, 1), which picks the audit."""
    belief: Belief | None = None
    """What the run in force makes of the item, with these answers."""
    is_scored: bool = False
    route: Reason | None = None
    """The way that the gate sent the first answer. It is decided once."""
    granted: int = 0
    """The reviews that the adaptive flow's budget has granted the item so far."""
    closing: Reason | None = None
    """Why the adaptive flow can give the item no more of them."""


@dataclass(frozen=True, slots=True)
class Outcome:
    reason: Reason
    slots: int
    """How many reviews the item should have in all."""
    label: int | None = None
    source: Source | None = None
    route: Reason | None = None
    score: float | None = None
    threshold: float | None = None
    doubt: float | None = None
    verdict: Verdict | None = None

    @property
    def state(self) -> State:
        if self.label is None and self.reason in (Reason.VERDICT, Reason.ERASED):
            return State.EXCLUDED
        if self.label is None:
            return State.EXPERT if self.reason in _FOR_EXPERTS else State.OPEN
        return State.PROVISIONAL if self.reason in _PROVISIONAL else State.FINAL


_FOR_EXPERTS = (Reason.TIE, Reason.NO_REVIEWER, Reason.REQUESTED)
_PROVISIONAL = (Reason.WEIGHED, Reason.FURTHER)


def decide(policy: Policy, facts: Facts) -> Outcome:
    return _FLOWS[policy.flow](policy, facts)


def depends_on_the_item(flow: Flow, answers: int, has_run: bool) -> bool:
    """Whether two new items can fare differently on the same answers."""
    return (flow is Flow.GATED and answers == 1) or (flow is Flow.ADAPTIVE and has_run)


def audit_of(route: str, votes: Sequence[Vote], outcome: Outcome) -> Audit:
    return Audit(
        was_kept=route == Reason.AUDIT_OF_KEPT,
        was_disputed=route == Reason.AUDIT_OF_DISPUTED,
        is_overturned=outcome.label != votes[0].answer,
        is_outvoted={vote.reviewer: outcome.label != vote.answer for vote in votes},
    )


def _two_then_tiebreak(policy: Policy, facts: Facts) -> Outcome:
    count = len(facts.answers)
    if count < 2:
        return Outcome(Reason.NEEDS_REVIEW, slots=2)
    if count == 2 and facts.answers[0] != facts.answers[1]:
        return Outcome(Reason.NEEDS_REVIEW, slots=3)
    return majority_of(facts.answers)


def _single(policy: Policy, facts: Facts) -> Outcome:
    if not facts.answers:
        return Outcome(Reason.NEEDS_REVIEW, slots=1)
    if len(facts.answers) == 1:
        return Outcome(Reason.ONE_REVIEW, slots=1, label=facts.answers[0], source=Source.REVIEW)
    return majority_of(facts.answers)


def _gated(policy: Policy, facts: Facts) -> Outcome:
    if not facts.answers:
        return Outcome(Reason.NEEDS_REVIEW, slots=1)
    if len(facts.answers) > 1 or facts.route is not None:
        return _two_then_tiebreak(policy, facts)

    (answer,) = facts.answers
    score = facts.belief[answer] if facts.belief and facts.is_scored else None
    route = _route_first_answer(policy, answer, score, facts.draw)
    threshold = policy.gate.thresholds.get(answer) if policy.gate else None
    outcome = Outcome(route, slots=2, route=route, score=score, threshold=threshold)
    if route is Reason.KEPT:
        return replace(outcome, slots=1, label=answer, source=Source.GATE)
    if route is Reason.RESTRICTED:
        return replace(outcome, slots=1, label=answer, source=Source.REVIEW)
    return outcome


def _route_first_answer(policy: Policy, answer: int, score: float | None, draw: float) -> Reason:
    always = answer in policy.always_second
    confident = policy.gate is not None and score is not None and policy.gate.keeps(answer, score)
    if draw < policy.audit_share:
        if score is not None and score < DISPUTED:
            return Reason.AUDIT_OF_DISPUTED
        return Reason.AUDIT_OF_KEPT if confident and not always else Reason.AUDIT

    # Above the audit's share the draw is still uniform, so it also picks the lead's share.
    outside_share = draw >= policy.audit_share + (1 - policy.audit_share) * policy.further_share
    if not always and (answer in policy.never_second or outside_share):
        return Reason.RESTRICTED
    if policy.gate is None or score is None:
        restricts = policy.never_second or policy.further_share < 1
        return Reason.UNGATED_CHOSEN if restricts else Reason.UNGATED
    if always:
        return Reason.ALWAYS_SECOND
    return Reason.KEPT if confident else Reason.DOUBTED


def _adaptive(policy: Policy, facts: Facts) -> Outcome:
    count = len(facts.answers)
    if not count:
        return Outcome(Reason.NEEDS_REVIEW, slots=1)
    label, doubt, is_tied = weigh(facts.answers, facts.belief, policy.shares)
    slots = count if facts.closing else max(count, facts.granted)
    if slots > count:
        reason = Reason.FURTHER
    elif facts.belief and doubt <= CONFIDENT:
        reason = Reason.CONFIDENT
    elif facts.closing and is_tied and (facts.closing is Reason.EXHAUSTED or not facts.belief):
        return Outcome(Reason.TIE, slots, route=Reason.WEIGHED)
    else:
        reason = facts.closing or Reason.WEIGHED
    score = facts.belief[label] if facts.belief else None
    return Outcome(reason, slots, label, Source.WEIGHTED, Reason.WEIGHED, score, doubt=doubt)


def majority_of(answers: Sequence[int]) -> Outcome:
    """The commonest answer wins. Imports can bring any number of answers, so any can tie."""
    (leader, votes), *others = Counter(answers).most_common(2)
    if others and others[0][1] == votes:
        return Outcome(Reason.TIE, slots=len(answers))
    return Outcome(Reason.MAJORITY, slots=len(answers), label=leader, source=Source.MAJORITY)


_FLOWS: dict[Flow, Callable[[Policy, Facts], Outcome]] = {
    Flow.TWO_THEN_TIEBREAK: _two_then_tiebreak,
    Flow.GATED: _gated,
    Flow.SINGLE: _single,
    Flow.ADAPTIVE: _adaptive,
    # This is for its unlabeled items. The flagged ones are decided in `rules.panel`.
    Flow.VERIFY: _two_then_tiebreak,
}
