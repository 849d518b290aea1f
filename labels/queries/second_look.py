"""What an expert is shown when their blind answer differs from the reviewers'."""

from dataclasses import dataclass

from labels.models import Assignment, Check, Flag, Review
from labels.queries.policy import class_named
from labels.rules.flows import Reason
from labels.rules.words import Source

_WHY = {
    Reason.TIE: "The reviews are tied.",
    Reason.NO_REVIEWER: "No reviewer was left to give the review that it needs.",
    Reason.REQUESTED: "Somebody asked for an expert.",
    Reason.PANEL_CLOSED: "Too few people were left for the panel to reach a verdict.",
}


@dataclass(frozen=True)
class SecondLook:
    answer: str
    why: str
    label: str | None
    source: str
    reviews: list[tuple[str, str]]
    """Who answered, and what."""
    notes: list[tuple[str, str]]


def second_look(assignment: Assignment, label_name: str) -> SecondLook | None:
    """None if the answer can count at once: nobody differs, and nobody has left a note."""
    item = assignment.item
    answer = class_named(assignment.member.project, label_name)
    stored = item.reviews.filter(counts=True).exclude(kind=Review.Kind.GOLD)
    reviews = list(stored.select_related("member", "label").order_by("id"))
    skips = item.assignments.filter(asks_expert=True).exclude(note="").select_related("member")
    notes = [(each.member.name, each.note) for each in skips]
    theirs = {item.label_id} if item.label_id else {each.label_id for each in reviews}
    if theirs <= {answer.pk} and not notes:
        return None
    return SecondLook(
        answer.name,
        _why(assignment),
        item.label.name if item.label else None,
        item.source,
        [(each.member.name, each.label.name if each.label else each.choice) for each in reviews],
        notes + [(each.member.name, each.note) for each in reviews if each.note],
    )


def _why(assignment: Assignment) -> str:
    item = assignment.item
    if item.escalated_at:
        is_disputed = item.source == Source.IMPORT and item.review_count
        asked = "A review disputes the imported label." if is_disputed else _WHY[Reason.REQUESTED]
        return _WHY.get(Reason(item.reason), asked)
    if flag := item.flags.filter(state=Flag.State.OPEN).select_related("proposed").first():
        proposed = flag.proposed.successor
        return f"Run {flag.run_id} flagged the label as suspicious, and proposes {proposed}."
    if Check.objects.filter(item=item, is_current=True).exists():
        return "It was drawn at random, to measure how often labels are right."
    return "It was flagged, but a later run has withdrawn the flag."
