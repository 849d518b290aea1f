"""An item together with everything that decides its next step."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from labels.db.prepared import among, prepared
from labels.models import Assignment, Item, Queue, Review
from labels.queries.reviewing.counters import CounterKey, keys_of
from labels.rules.confidence import Vote
from labels.rules.enums import Choice
from labels.rules.flows import Outcome
from labels.rules.reasons import Reason


class Proposal(NamedTuple):
    label_id: int
    queued_at: datetime


@dataclass
class ItemContext:
    """An item with its reviews and holds. An action notes here what has happened to it, and
    `settle` draws the consequences."""

    item: Item
    reviews: list[Review] = field(default_factory=list)
    assignments: list[Assignment] = field(default_factory=list)
    ruling: Outcome | None = None
    """What an expert, an import or a request has just decided, which overrides the flow."""
    is_granted: bool = False
    """The adaptive flow's budget has just paid for one more review."""
    is_reopened: bool = False
    """The flow must decide again, although no review was added or voided."""
    closing: Reason | None = None
    """Why the budget or the panel will give the item no more reviews."""
    has_lost_an_answer: bool = False
    """A review has just been voided, rejected or corrected."""
    has_lost_every_answer: bool = False
    """That left it with no answer, although an import may have added new ones since."""
    proposal: Proposal | None = None
    """It has just been chosen for the panel."""
    leaves_panel: bool = False
    wants_expert: bool = False
    """Somebody has just asked for an expert, and its label stands meanwhile."""
    wants_review: bool = False
    """A lead has just asked for one more review."""
    counter_keys: Sequence[CounterKey] = field(init=False)
    """The counters that include it."""

    def __post_init__(self) -> None:
        self.recount()

    def recount(self) -> None:
        self.counter_keys = keys_of(self.item, self.reviews, self.assignments)

    def note_lost_answer(self) -> None:
        """Note that a review has stopped counting. Call this before adding its replacement."""
        self.has_lost_an_answer, self.has_lost_every_answer = True, not self.answers

    @property
    def votes(self) -> list[Vote]:
        return [
            Vote(each.member_id, each.label_id)
            for each in self.reviews
            if each.is_standing and each.label_id
        ]

    @property
    def answers(self) -> list[int]:
        return [vote.answer for vote in self.votes]

    @property
    def ballots(self) -> list[Choice]:
        return [Choice(each.choice) for each in self.reviews if each.choice and each.counts]

    @property
    def reviewer_ids(self) -> set[int]:
        return {review.member_id for review in self.reviews if review.fills_slot}

    @property
    def count(self) -> int:
        return len(self.reviewer_ids)

    @property
    def has_changed(self) -> bool:
        return self.count != self.item.review_count or self.is_granted or self.is_reopened

    @property
    def is_ruled(self) -> bool:
        return self.ruling is not None and self.ruling.label is not None

    @property
    def seen_by(self) -> set[int]:
        """The members who will never be handed the item again."""
        skips = self.assignments_in(Queue.REVIEW, Assignment.State.SKIPPED)
        answers = [each for each in self.reviews if each.is_counted or each.voided_at]
        return {each.member_id for each in skips} | {each.member_id for each in answers}

    def assignments_in(self, queue: Queue, *states: Assignment.State) -> list[Assignment]:
        return [each for each in self.assignments if each.queue == queue and each.state in states]

    def ruling_since(self, hold: Assignment) -> Review | None:
        """The last answer with which an expert settled the item after the hold was handed out."""
        rulings = [each for each in self.reviews if each.kind == Review.Kind.EXPERT and each.counts]
        return next((each for each in rulings[::-1] if each.created_at >= hold.handed_at), None)

    def live_holds(self, now: datetime) -> list[Assignment]:
        """The reviewers' holds on slots that can still be answered in time."""
        reviewers = self.reviewer_ids
        return [
            hold
            for hold in self.assignments_in(Queue.REVIEW, Assignment.State.HELD)
            if not hold.is_gold and hold.expires_at > now and hold.member_id not in reviewers
        ]


def load_contexts(items: Sequence[Item]) -> list[ItemContext]:
    """Load the items' reviews and holds. Lock the items first, or those may be out of date."""
    item_ids = [item.pk for item in items]
    reviews, assignments = defaultdict(list), defaultdict(list)
    for review in _reviews(item_ids):
        reviews[review.item_id].append(review)
    for assignment in _assignments(item_ids):
        assignments[assignment.item_id].append(assignment)
    return [ItemContext(item, reviews[item.pk], assignments[item.pk]) for item in items]


@prepared
def _reviews(item_ids: list[int]) -> QuerySet[Review]:
    return Review.objects.filter(among("item", item_ids)).order_by("id")


@prepared
def _assignments(item_ids: list[int]) -> QuerySet[Assignment]:
    return Assignment.objects.filter(among("item", item_ids)).order_by("id")
