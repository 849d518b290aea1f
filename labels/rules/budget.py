"""Spending the adaptive flow's budget, in allocation rounds, on the most doubtful labels.

A round asks for one more review of the worst labels, and sets as many reviews aside as credit. An
item that is still as doubtful after its review takes another from that credit at once.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, Self

from labels.errors import Invalid
from labels.rules.enums import State
from labels.rules.flows import Outcome
from labels.rules.reasons import Reason
from labels.rules.weighing import CONFIDENT

DEFAULT_BUDGET = 1.5
MAX_BUDGET = 20
ROUNDS = 6
SMALLEST_ROUND = 20
# Ranking many labels at once saves more than judging them as they come. So while new items
# wait, this many labels stay provisional, and their part of the budget is held back.
POOL = 5000
# A label that was confident is reviewed again only if a later run doubts it this much.
REOPENING_DOUBT = 10 * CONFIDENT
# A round waits for a new run once this share of the reviews is newer than the last one.
STALE_SHARE = 0.1


def check_budget(budget: float) -> float:
    if not 1 <= budget <= MAX_BUDGET:
        raise Invalid(
            f"The budget must be from 1 to {MAX_BUDGET} reviews per item, not {budget:g}."
        )
    return budget


@dataclass(frozen=True, slots=True)
class Ledger:
    budget: float
    items: int
    """The items that have a first review. Only these add to the budget."""
    committed: int
    """Their reviews, given or asked for, and the answers on gold items."""
    has_backlog: bool

    @property
    def earned(self) -> int:
        # In binary, 1.15 * 100 is a little under 115.
        return math.floor(Fraction(str(self.budget)) * self.items)

    @property
    def spare(self) -> int:
        return self.earned - self.committed

    @property
    def round_size(self) -> int:
        return max(math.ceil((self.budget - 1) * self.items / ROUNDS), SMALLEST_ROUND)

    @property
    def spendable(self) -> int:
        held_back = math.ceil((self.budget - 1) * POOL) if self.has_backlog else 0
        return max(0, min(self.spare - held_back, self.round_size))

    @property
    def is_gathering(self) -> bool:
        """Whether a round would have nothing to do yet."""
        return self.has_backlog and self.items <= POOL

    def outdates_run(self, changes: int) -> bool:
        return changes >= max(STALE_SHARE * self.items, SMALLEST_ROUND)


class DoubtedLabel(NamedTuple):
    """An item with no open slot, which somebody could still review."""

    key: int
    doubt: float
    is_provisional: bool
    was_confident: bool
    is_outdated: bool = False
    """The current run would give this provisional item another label, or make it final."""

    @classmethod
    def of(cls, key: int, state: str, reason: str, label: int | None, now: Outcome) -> Self:
        """Compare an item as it was last settled with what the current run makes of it."""
        is_provisional = state == State.PROVISIONAL
        is_outdated = is_provisional and (now.reason, now.label) != (reason, label)
        return cls(key, now.doubt or 0.0, is_provisional, reason == Reason.CONFIDENT, is_outdated)


@dataclass(frozen=True, slots=True)
class AllocationRound:
    """What to do with the labels, by their keys. The app and a replay both carry it out."""

    outdated: list[int] = field(default_factory=list)
    """The provisional labels that only have to be settled again."""
    further: list[int] = field(default_factory=list)
    closing: list[int] = field(default_factory=list)
    """The provisional labels that no budget is left for."""
    credit: int = 0
    level: float = math.inf
    """An item that is still this doubtful after its review gets another from the credit."""


def plan_round(ledger: Ledger, candidates: Sequence[DoubtedLabel]) -> AllocationRound:
    """Plan one round. Equal doubts keep the candidates' order, which should be random."""
    ranked = sorted(
        (
            each
            for each in candidates
            if each.doubt > (REOPENING_DOUBT if each.was_confident else CONFIDENT)
        ),
        key=lambda each: -each.doubt,
    )
    size = ledger.spendable
    # The last few go out together, or ever smaller rounds would follow.
    is_last = size <= max(SMALLEST_ROUND // 2, ledger.round_size // 5)
    chosen = ranked[: size if is_last else size // 2]
    waiting = [each.key for each in ranked[len(chosen) :] if each.is_provisional]
    closing = waiting[POOL:] if ledger.has_backlog else [] if ledger.spare > 0 else waiting
    further = [each.key for each in chosen]
    busy = {*further, *closing}
    outdated = [each.key for each in candidates if each.is_outdated and each.key not in busy]
    if not chosen:
        return AllocationRound(outdated, closing=closing)
    return AllocationRound(outdated, further, closing, size - len(chosen), chosen[-1].doubt)
