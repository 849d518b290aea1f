"""An item together with everything that decides its next step."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from labels.models import Assignment, Item, Queue, Review
from labels.rules.confidence import Vote
from labels.rules.flows import Outcome, Reason


@dataclass
class Case:
    item: Item
    reviews: list[Review] = field(default_factory=list)
    assignments: list[Assignment] = field(default_factory=list)
    ruling: Outcome | None = None
    """A label that an expert or an import has just given, which overrides the flow."""
    is_granted: bool = False
    """The adaptive flow's budget has just paid for one more review."""
    closing: Reason | None = None
    """Why that budget will pay for none."""

    @property
    def votes(self) -> list[Vote]:
        return [Vote(each.member_id, each.label_id) for each in self.reviews if each.is_standing]

    @property
    def answers(self) -> list[int]:
        return [review.label_id for review in self.reviews if review.is_standing]

    @property
    def reviewer_ids(self) -> set[int]:
        return {review.member_id for review in self.reviews if review.is_standing}

    @property
    def seen_by(self) -> set[int]:
        """The members who will never be handed the item again."""
        skips = self.assignments_in(Queue.REVIEW, Assignment.State.SKIPPED)
        answers = [each for each in self.reviews if each.is_counted or each.voided_at]
        return {each.member_id for each in skips} | {each.member_id for each in answers}

    def assignments_in(self, queue: Queue, *states: Assignment.State) -> list[Assignment]:
        return [each for each in self.assignments if each.queue == queue and each.state in states]


def load_cases(items: Sequence[Item]) -> list[Case]:
    """Call this with the items already locked, or what it reads may be out of date."""
    cases = {item.pk: Case(item) for item in items}
    for review in Review.objects.filter(item__in=list(cases)).order_by("id"):
        cases[review.item_id].reviews.append(review)
    for assignment in Assignment.objects.filter(item__in=list(cases)).order_by("id"):
        cases[assignment.item_id].assignments.append(assignment)
    return list(cases.values())
