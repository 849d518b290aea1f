"""Reviews, panel votes, experts' answers, skips and requests for an expert."""

from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from labels.actions.locks import lock_items, lock_member
from labels.actions.reviewing.assigning import take_slot
from labels.actions.reviewing.counting import update_counters
from labels.actions.reviewing.flagging import close_flag_by_expert
from labels.actions.reviewing.gold import mark_gold
from labels.actions.reviewing.settling import settle
from labels.actions.reviewing.spot_checks import close_check_by_expert
from labels.actions.validation import check_note
from labels.db.bulk import insert_all, update_all
from labels.errors import Conflict, Invalid
from labels.models import Assignment, Item, Member, Queue, Review, Role
from labels.queries.access import require_role, require_unarchived, require_unsuspended
from labels.queries.reviewing.blind import BlindItem, blind_item
from labels.queries.reviewing.contexts import ItemContext
from labels.queries.reviewing.policy import class_named
from labels.queries.reviewing.second_look import second_look
from labels.rules.enums import OPEN_VERDICTS, Choice, Source, State
from labels.rules.flows import Outcome
from labels.rules.reasons import Reason

# One text for every cause, because the cause would tell a reviewer what others did.
_GONE = "This item no longer needs your answer, so it was not stored."


class StoredAnswer(NamedTuple):
    label: str | None
    is_new: bool


def submit_answer(
    assignment: Assignment,
    label_name: str | None,
    *,
    verdict: Choice | None = None,
    note: str = "",
    gold: bool = False,
) -> StoredAnswer:
    """Store the answer once. Sending it again changes nothing, and says so.

    A panel may give a verdict in place of a label, and an expert a note, and make the item gold.
    """
    if label_name is None and verdict is None:
        raise Invalid("label: This field is required. A panel may give a verdict instead.")
    if verdict and (label_name is not None or verdict not in OPEN_VERDICTS):
        raise Invalid('A verdict is "both" or "neither", and comes without a label.')
    with transaction.atomic():
        member, context, assignment = _lock(assignment)
        label = None if label_name is None else class_named(member.project, label_name)
        answer = Review(item=context.item, member=member, label=label, assignment=assignment)
        name = label.name if label else None
        if assignment.is_answered:
            earlier = next(each for each in context.reviews if each.assignment_id == assignment.pk)
            if earlier.label_id != answer.label_id or (verdict and verdict != earlier.choice):
                said = earlier.label.name if earlier.label else earlier.choice
                raise Conflict(f"You have already answered {said!r} for this item.")
            return StoredAnswer(name, is_new=False)
        if assignment.state == Assignment.State.SKIPPED:
            raise Conflict("You skipped this item, so the answer was not stored.")

        require_unsuspended(member)
        if verdict and not assignment.is_panel:
            raise Invalid("Only a panel gives a verdict. Answer with one of the choices.")
        if assignment.queue == Queue.EXPERT:
            answer.note = check_note(note)
            _require_open_to_expert(member, context, assignment)
            _answer_as_expert(context, answer)
            if gold:
                mark_gold([context], True, by=member)
        elif note or gold:
            raise Invalid("Only an answer in the expert queue takes a note, or makes gold.")
        elif assignment.is_gold:
            if member.pk in context.seen_by:
                raise Conflict(_GONE)
            _store(context, answer, Review.Kind.GOLD)
            update_counters(member.project_id, [context])
        else:
            _answer_as_reviewer(context, answer, assignment, verdict)
    return StoredAnswer(name, is_new=True)


def skip(assignment: Assignment, reason: str = "", *, asks_expert: bool = False) -> None:
    """Give the item back, or pass it to the experts. A reviewer never gets it again."""
    reason = check_note(reason)
    if asks_expert and (assignment.queue == Queue.EXPERT or assignment.is_panel):
        raise Invalid("This item cannot be passed to an expert. Skip it instead.")
    with transaction.atomic():
        member, context, assignment = _lock(assignment)
        if assignment.is_answered:
            raise Conflict("You have already answered this item.")
        if assignment.state == Assignment.State.SKIPPED:
            return
        require_unarchived(member.project)
        assignment.state, assignment.skipped_at = Assignment.State.SKIPPED, timezone.now()
        assignment.note = "" if context.item.is_erased else reason
        assignment.asks_expert = asks_expert
        update_all([assignment], ["state", "skipped_at", "note", "asks_expert"])
        if asks_expert:
            refer(context)
        settle(member.project, [context], by=member if asks_expert else None)


def refer(context: ItemContext) -> None:
    """Put a locked item before the experts, and settle it next. A final label stands meanwhile."""
    if context.item.state in (State.OPEN, State.PROVISIONAL):
        slots = context.count + len(context.live_holds(timezone.now()))
        context.ruling = Outcome(Reason.REQUESTED, slots)
    else:
        context.wants_expert = True


def hold_for_second_look(assignment: Assignment, label_name: str, note: str) -> BlindItem | None:
    """Keep an expert's first answer, and give the item with what they must see before it counts.

    None if there is nothing to confirm, so that the answer can be submitted.
    """
    with transaction.atomic():
        expert, context, assignment = _lock(assignment)
        if assignment.is_answered or assignment.state == Assignment.State.SKIPPED:
            return None
        _require_open_to_expert(expert, context, assignment)
        label = class_named(expert.project, label_name)
        note = check_note(note)
        assignment.item, assignment.note = context.item, "" if context.item.is_erased else note
        look = second_look(assignment, label)
        if not look.is_needed:
            return None
        if assignment.blind_label_id is None:
            assignment.blind_label, assignment.blind_at = label, timezone.now()
        update_all([assignment], ["blind_label", "blind_at", "note"])
    return blind_item(expert.project, assignment, look)


def set_label(expert: Member, item: Item, label_name: str, note: str = "") -> None:
    """Settle any item as an expert, outside the queue."""
    with transaction.atomic():
        expert = lock_member(expert)
        label = class_named(expert.project, label_name)
        (context,) = lock_items([item.pk])
        is_new = (context.item.source, context.item.label_id) != (Source.EXPERT, label.pk)
        if is_new or note or context.item.is_referred:
            answer = Review(item=context.item, member=expert, label=label, note=check_note(note))
            _answer_as_expert(context, answer)


def _lock(assignment: Assignment) -> tuple[Member, ItemContext, Assignment]:
    member = lock_member(assignment.member)
    (context,) = lock_items([assignment.item_id])
    return member, context, next(each for each in context.assignments if each.pk == assignment.pk)


def _answer_as_reviewer(
    context: ItemContext, answer: Review, assignment: Assignment, verdict: Choice | None
) -> None:
    item, project = context.item, answer.member.project
    if assignment.state == Assignment.State.LAPSED:
        # This frees any slot whose later holder has run out of time too.
        settle(project, [context])
        is_same_question = assignment.is_panel == (item.reason == Reason.WITH_PANEL)
        if not (item.free_slots and is_same_question) or answer.member_id in context.seen_by:
            raise Conflict(_GONE)
        take_slot(context, assignment)
    if assignment.is_panel:
        choices = {item.given_id: Choice.GIVEN, item.proposed_id: Choice.PROPOSED}
        if not verdict and answer.label_id not in choices:
            raise Invalid('That is not one of the two choices. If neither fits, say "neither".')
        answer.choice = verdict or choices[answer.label_id]
    _store(context, answer, Review.Kind.PANEL if assignment.is_panel else Review.Kind.REVIEW)
    settle(project, [context])


def _require_open_to_expert(expert: Member, context: ItemContext, assignment: Assignment) -> None:
    require_role(expert, Role.EXPERT)
    require_unsuspended(expert)
    # A flag that was withdrawn meanwhile is no reason to waste an expert's answer, but another
    # expert's answer is not overwritten unseen.
    if ruling := context.ruling_since(assignment):
        raise Conflict(
            f"{_GONE} Meanwhile, {ruling.member} answered {str(ruling.label)!r} as an expert. "
            "You can change the label on the item's page."
        )


def _answer_as_expert(context: ItemContext, answer: Review) -> None:
    expert = answer.member
    require_role(expert, Role.EXPERT)
    require_unsuspended(expert)
    _store(context, answer, Review.Kind.EXPERT)
    context.ruling = Outcome(Reason.EXPERT, context.count, answer.label_id, Source.EXPERT)
    settle(expert.project, [context], by=expert)
    close_flag_by_expert(context.item)
    close_check_by_expert(context.item)


def _store(context: ItemContext, answer: Review, kind: Review.Kind) -> None:
    if assignment := answer.assignment:
        assignment.state = Assignment.State.ANSWERED
        update_all([assignment], ["state", "slot"])
    answer.note = "" if context.item.is_erased else answer.note
    answer.kind, answer.created_at = kind, timezone.now()
    insert_all([answer])
    context.reviews.append(answer)
