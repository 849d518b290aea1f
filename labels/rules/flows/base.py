"""What every flow is given, what it answers, and what it says about itself."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from labels.rules.confidence import Probabilities
from labels.rules.enums import Source, State, Verdict
from labels.rules.gate import Gate
from labels.rules.reasons import Reason, Route


class FlowRules(ABC):
    """All that is particular to one flow. Other code asks it, and never compares a flow's name."""

    title: str
    description: str
    effect_on_started_items: str
    """What a change to this flow does to the items that have some reviews."""
    has_gate = False
    """A model may let a first answer stand, and a random audit watches it."""
    has_budget = False
    """A job shares further reviews out among the provisional labels."""
    has_panel = False
    """Flags go to a panel of reviewers, in place of the experts."""

    @abstractmethod
    def decide(self, policy: Policy, facts: Facts) -> Outcome:
        """Ask for another review, ask for an expert, or set the label."""

    @abstractmethod
    def usual_costs(self, budget: float) -> tuple[float, ...]:
        """The reviews that an item costs: one figure, or the two ends of a range."""

    def expected_cost(self, budget: float, measured: float) -> float:
        """The reviews that a new item will cost, given what this project's items have cost."""
        return measured

    def needs_posterior(self, answers: int, route: str, *, is_gate_open: bool) -> bool:
        """Whether `decide` would read the run's numbers for such an item."""
        return False

    def depends_on_the_item(self, answers: int, *, has_run: bool) -> bool:
        """Whether two new items can fare differently on the same answers."""
        return False


@dataclass(frozen=True, slots=True)
class Policy:
    """A project's flow and its settings, with its gate while that is open."""

    rules: FlowRules
    gate: Gate | None = None
    audit_share: float = 0.05
    always_second: frozenset[int] = frozenset()
    never_second: frozenset[int] = frozenset()
    further_share: float = 1.0
    shares: Probabilities | None = None
    """The classes' shares, as the run in force found them."""


@dataclass(frozen=True, slots=True)
class Facts:
    """What a flow may know about one item."""

    answers: Sequence[int]
    """The standing reviews, oldest first."""
    draw: float = 0.5
    """The item's own random number in [0, 1), which picks the audit."""
    posterior: Probabilities | None = None
    """What the run in force makes of the item, with these answers."""
    is_scored: bool = False
    route: Route | None = None
    """The way that the gate sent the first answer. It is decided once."""
    granted: int = 0
    """The reviews that the adaptive flow's budget has granted the item so far."""
    closing: Reason | None = None
    """Why the adaptive flow can give the item no more of them."""


@dataclass(frozen=True, slots=True)
class Outcome:
    reason: Reason | Route
    slots: int
    """How many reviews the item should have in all."""
    label: int | None = None
    source: Source | None = None
    route: Route | None = None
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


def majority_of(answers: Sequence[int]) -> Outcome:
    """Label by the commonest answer. Imports can bring any number of answers, so any can tie."""
    (leader, votes), *others = Counter(answers).most_common(2)
    if others and others[0][1] == votes:
        return Outcome(Reason.TIE, slots=len(answers))
    return Outcome(Reason.MAJORITY, slots=len(answers), label=leader, source=Source.MAJORITY)
