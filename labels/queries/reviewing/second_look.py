"""What an expert is shown when their blind answer differs from the reviewers'."""

from dataclasses import dataclass

from labels.models import Assignment, Flag, Item, LabelClass, Review
from labels.rules.enums import Source, State
from labels.rules.reasons import Reason, Remark

_WHY = {
    Reason.TIE: "The reviews are tied.",
    Reason.NO_REVIEWER: "No reviewer was left to give the review that it needs.",
    Reason.REQUESTED: "Somebody asked for an expert.",
}


@dataclass(frozen=True)
class SecondLook:
    answer: str
    own_note: str
    why: str
    label: str | None
    source: str
    is_gold: bool
    reviews: list[tuple[str, str]]
    """Who answered, and what."""
    notes: list[tuple[str, str]]
    is_needed: bool
    """False if the answer can count at once: nobody differs, and nobody has left a question."""


def second_look(assignment: Assignment, answer: LabelClass) -> SecondLook:
    item = assignment.item
    stored = item.reviews.filter(counts=True).exclude(kind=Review.Kind.GOLD)
    reviews = list(stored.select_related("member", "label").order_by("id"))
    skips = item.assignments.filter(asks_expert=True).exclude(note="").select_related("member")
    questions = [(each.member.name, each.note) for each in skips]
    theirs = {item.label_id} if item.label_id else {each.label_id for each in reviews}
    return SecondLook(
        answer.name,
        assignment.note,
        _why_escalated(item, reviews) if item.escalated_at else _why_chosen(assignment),
        item.label.name if item.label else None,
        item.source,
        item.is_gold,
        [(each.member.name, each.label.name if each.label else each.choice) for each in reviews],
        questions + [(each.member.name, each.note) for each in reviews if each.note],
        is_needed=bool(questions or theirs - {answer.pk}),
    )


def _why_escalated(item: Item, reviews: list[Review]) -> str:
    if item.state == State.EXPERT:
        return _WHY[Reason(item.reason)]
    passed_on = item.decisions.filter(reason=Remark.PASSED_ON, created_at__gte=item.escalated_at)
    if not passed_on.exists():
        return _WHY[Reason.REQUESTED]
    if item.reason == Reason.PANEL_CLOSED:
        return "Too few people were left for the panel to reach a verdict."
    if item.source == Source.IMPORT and any(each.label_id != item.label_id for each in reviews):
        return "A review disputes the imported label."
    return _WHY[Reason.NO_REVIEWER]


def _why_chosen(assignment: Assignment) -> str:
    item = assignment.item
    if flag := item.flags.filter(state=Flag.State.OPEN).select_related("proposed").first():
        proposed = flag.proposed.successor
        return f"Run {flag.run_id} flagged the label as suspicious, and proposes {proposed}."
    if item.checks.filter(was_asked=True, is_right=None).exists():
        return "This is a spot check, drawn at random to measure how often labels are right."
    if item.flags.filter(closed_at__gte=assignment.handed_at).exists():
        return "It was flagged, but the flag has been closed meanwhile."
    return "It no longer waits for an expert, but your answer still settles it."
