"""How an item's label came about."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.template.defaultfilters import pluralize

from labels.formats import LabelRow
from labels.models import Assignment, Decision, Flag, Item, Project, Review
from labels.queries.items.export import label_rows
from labels.rules.enums import Source
from labels.rules.reasons import Reason, Remark, Route

_EXPLANATIONS: dict[str, str] = {
    Reason.NEEDS_REVIEW: "It is back with the reviewers, since somebody can now review it.",
    Reason.ONE_REVIEW: "The label is {label}: the flow asks for one review.",
    Reason.MAJORITY: "The label is {label}: the commonest answer of {reviews}.",
    Reason.TIE: "Sent to the experts: the reviews are tied.",
    Reason.NO_REVIEWER: "Sent to the experts: no reviewer is left who can take it.",
    Reason.IMPORTED: "The label is {label}: imported from {file}.",
    Reason.EXPERT: "The label is {label}: settled by {by} as an expert.",
    Route.KEPT: "The label is {label}: the gate kept the first answer.",
    Route.RESTRICTED: "The label is {label}: the project gives this answer no further review.",
    Route.DOUBTED: "The gate asked for a second review.",
    Route.ALWAYS_SECOND: "This first answer always gets a second review.",
    Route.UNGATED: "It gets a second review: the gate was closed, or it had no score.",
    Route.UNGATED_CHOSEN: "It gets a second review: the gate was closed, or it had no score.",
    Route.AUDIT: "Drawn for the audit, so it gets a second review whatever its score.",
    Route.AUDIT_OF_KEPT: "Drawn for the audit. The gate would have kept the first answer.",
    Route.AUDIT_OF_DISPUTED: "Drawn for the audit. The run took the first answer to be wrong.",
    Reason.WEIGHED: "The label is {label} for now: it is the best supported answer of {reviews}.",
    Reason.FURTHER: "The label is {label} for now. It is doubtful enough to get another review.",
    Reason.CONFIDENT: "The label is {label}: the run is confident of it after {reviews}.",
    Reason.BUDGET_SPENT: (
        "The label is {label}: it is the best supported answer of {reviews}. The budget is spent."
    ),
    Reason.EXHAUSTED: (
        "The label is {label}: it is the best supported answer of {reviews}. No reviewer is left."
    ),
    Reason.REQUESTED: "Sent to the experts by {by}.",
    Remark.REFERRED: "Sent to the experts by {by}. It stays as it is meanwhile.",
    Remark.PASSED_ON: "Sent to the experts: no reviewer is left, or a review disputes the label.",
    Remark.SENT_BACK: "{by} asked for another review.",
    Remark.SUSPECTED: "The label {label} is flagged. {note}",
    Remark.MERGED: "The label is {label}: {note}",
    Reason.WITH_PANEL: "Sent to the panel. The label stays {label} while it votes.",
    Reason.PANEL_CLOSED: "The panel was closed with no verdict, so the label stays {label}.",
    Reason.VERDICT: "The panel's verdict is {note}, so {result}.",
    Remark.VOIDED: "{by} voided a review, so the item was decided again without it.",
    Remark.ERASURE: "Its content was erased.",
    Reason.ERASED: "Excluded: it has no content, and no final label.",
    Remark.GOLD: "Made gold by {by}.",
    Remark.NOT_GOLD: "{by} stopped using it as gold.",
}


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    at: datetime
    event: str
    text: str
    by: str | None = None
    label: str | None = None
    previous_label: str | None = None
    state: str | None = None
    source: str | None = None
    rule: str | None = None
    run: int | None = None
    score: float | None = None
    threshold: float | None = None


def label_row_of(project: Project, item: Item) -> LabelRow:
    return next(label_rows(project, Item.objects.filter(pk=item.pk)))


def history_of(item: Item) -> list[HistoryEntry]:
    """Every review, skip, decision and flag, oldest first."""
    reviews = list(item.reviews.select_related("member", "label", "answered").order_by("id"))
    assignments = list(item.assignments.select_related("member", "blind_label").order_by("id"))
    looks = [each for each in assignments if each.blind_label]
    decisions = item.decisions.select_related("label", "previous_label", "by", "imported_in")
    flags = item.flags.select_related("label", "proposed").order_by("id")
    entries = [
        *(_review_entry(each, _what_was_seen(each, looks, reviews)) for each in reviews),
        *(_skip_entry(each, each.skipped_at) for each in assignments if each.skipped_at),
        *(_unconfirmed_entry(each, looks, reviews) for each in looks if not each.is_answered),
        *map(_decision_entry, decisions.order_by("id")),
        *(entry for flag in flags for entry in _flag_entries(flag)),
    ]
    for check in item.checks.select_related("label"):
        text = "Drawn for a spot check."
        entries.append(HistoryEntry(check.drawn_at, "check", text, label=check.label.name))
    return sorted(entries, key=lambda entry: entry.at)


def explain(decision: Decision) -> str:
    text = _EXPLANATIONS[decision.reason].format(
        label=decision.label,
        reviews=f"{decision.review_count} review{pluralize(decision.review_count)}",
        by=decision.by or "an import",
        file=decision.imported_in,
        note=decision.note,
        result=f"the label is {decision.label}" if decision.label else "the item is excluded",
    )
    if decision.score is None:
        return text
    needed = "none set" if decision.threshold is None else f"{decision.threshold:.3f}"
    threshold = "" if decision.source == Source.WEIGHTED else f" (threshold: {needed})"
    return f"{text} Run {decision.run_id} scored it {decision.score:.3f}{threshold}."


def _review_entry(review: Review, seen: str) -> HistoryEntry:
    label = review.answered or review.label
    text = f"{review.member} answered {label or review.choice}"
    if review.kind == Review.Kind.EXPERT:
        text += " as an expert"
        text += "" if review.counts else " (imported; the item was settled already)"
        text += seen
    elif review.kind == Review.Kind.PANEL:
        text += " on the panel"
    elif review.kind == Review.Kind.GOLD:
        text += " (as a test, since the item is gold)"
    elif review.choice:
        text += " on a panel (imported, and not counted)"
    elif review.kind == Review.Kind.IMPORT and (review.counts or review.voided_at):
        text += " (imported)"
    elif review.kind == Review.Kind.IMPORT:
        text += " (imported, and not counted: they have answered more than once)"
    if review.voided_at:
        text += f". This was voided on {review.voided_at:%Y-%m-%d}"
    event = "expert_answer" if review.kind == Review.Kind.EXPERT else "review"
    text += f". Note: {review.note}" if review.note else "."
    name = label.name if label else None
    return HistoryEntry(review.created_at, event, text, review.member.name, name)


def _looked_at(look: Assignment) -> datetime:
    return look.blind_at or look.handed_at


def _is_blind(look: Assignment, looks: list[Assignment], reviews: list[Review]) -> bool:
    """Whether the expert answered with no earlier second look, and not on the item's page."""
    known = [(each.member_id, _looked_at(each)) for each in looks]
    known += [
        (each.member_id, each.created_at)
        for each in reviews
        if each.kind == Review.Kind.EXPERT and not each.assignment_id
    ]
    return not any(member == look.member_id and at < _looked_at(look) for member, at in known)


def _what_was_seen(answer: Review, looks: list[Assignment], reviews: list[Review]) -> str:
    """The clause that tells of the last second look that the expert had before this answer."""
    theirs = (each for each in reversed(looks) if each.member_id == answer.member_id)
    look = next((each for each in theirs if _looked_at(each) <= answer.created_at), None)
    if look is None:
        return ""
    at = _looked_at(look)
    had_reviews = any(
        each.kind != Review.Kind.GOLD
        and each.created_at < at
        and (each.voided_at > at if each.voided_at else each.counts)
        for each in reviews
    )
    text = ", after seeing the reviews" if had_reviews else ", after a second look"
    if look.pk == answer.assignment_id and look.blind_label != (answer.answered or answer.label):
        text += f" ({'blind' if _is_blind(look, looks, reviews) else 'first'}: {look.blind_label})"
    return text


def _unconfirmed_entry(
    look: Assignment, looks: list[Assignment], reviews: list[Review]
) -> HistoryEntry:
    how = " blind" if _is_blind(look, looks, reviews) else ""
    text = f"{look.member} said {look.blind_label}{how}. It is unconfirmed, and does not count."
    if look.note and not look.skipped_at:
        text += f" Note: {look.note}"
    return HistoryEntry(_looked_at(look), "blind_answer", text, look.member.name)


def _skip_entry(skip: Assignment, at: datetime) -> HistoryEntry:
    text = f"{skip.member} {'asked for an expert' if skip.asks_expert else 'skipped it'}"
    text += f": {skip.note}" if skip.note else "."
    return HistoryEntry(at, "skip", text, skip.member.name)


def _decision_entry(decision: Decision) -> HistoryEntry:
    return HistoryEntry(
        decision.created_at,
        "decision",
        explain(decision),
        by=decision.by.name if decision.by else None,
        label=decision.label.name if decision.label else None,
        previous_label=decision.previous_label.name if decision.previous_label else None,
        state=decision.state,
        source=decision.source or None,
        rule=decision.reason,
        run=decision.run_id,
        score=decision.score,
        threshold=decision.threshold,
    )


def _flag_entries(flag: Flag) -> Iterator[HistoryEntry]:
    scored = "" if flag.score is None else f"the model scored it {flag.score:.3f}, and "
    text = f"Run {flag.run_id} flagged the label {flag.label}: {scored}{flag.proposed} is proposed."
    label = flag.label.name
    yield HistoryEntry(flag.opened_at, "flag", text, label=label, run=flag.run_id, score=flag.score)
    if flag.closed_at:
        text = f"The flag was closed: {flag.get_state_display()}."
        yield HistoryEntry(flag.closed_at, "flag_closed", text, label=label, rule=flag.state)
