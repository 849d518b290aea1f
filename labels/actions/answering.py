"""Reviews, experts' answers and skips."""

from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from labels.actions.assigning import take_slot
from labels.actions.checking import close_check_by_expert
from labels.actions.flagging import close_flag_by_expert
from labels.actions.locks import lock_cases, lock_member
from labels.actions.settling import settle
from labels.errors import Conflict
from labels.models import Assignment, Item, LabelClass, Member, Queue, Review, Role
from labels.models.bulk import insert_all, update_all
from labels.queries.access import require_role, require_unsuspended
from labels.queries.cases import Case
from labels.queries.policy import class_named
from labels.rules.flows import Outcome, Reason
from labels.rules.words import Source

# One text for every cause, because the cause would tell a reviewer what others did.
_GONE = "This item no longer needs your answer, so it was not stored. Ask for the next one."


@dataclass(frozen=True, slots=True)
class Receipt:
    label: str
    is_new: bool


def submit_answer(assignment: Assignment, label_name: str) -> Receipt:
    """Store the answer once. Sending it again changes nothing, and says so."""
    with transaction.atomic():
        member, case, assignment = _lock(assignment)
        label = class_named(member.project, label_name)
        if assignment.is_answered:
            earlier = next(each for each in case.reviews if each.assignment_id == assignment.pk)
            if earlier.label_id != label.pk:
                raise Conflict(f"You have already answered {earlier.label.name!r} for this item.")
            return Receipt(label.name, is_new=False)
        if assignment.state == Assignment.State.SKIPPED:
            raise Conflict("You skipped this item, so the answer was not stored.")

        require_unsuspended(member)
        if assignment.queue == Queue.EXPERT:
            _answer_as_expert(member, case, assignment, label)
        elif assignment.is_gold:
            if member.pk in case.seen_by:
                raise Conflict(_GONE)
            _store(member, case, label, assignment, Review.Kind.GOLD)
        else:
            _answer_as_reviewer(member, case, assignment, label)
    return Receipt(label.name, is_new=True)


def skip(assignment: Assignment) -> None:
    """Give the item back. A reviewer never gets it again."""
    with transaction.atomic():
        member, case, assignment = _lock(assignment)
        if assignment.is_answered:
            raise Conflict("You have already answered this item.")
        if assignment.state != Assignment.State.SKIPPED:
            assignment.state = Assignment.State.SKIPPED
            assignment.skipped_at = timezone.now()
            update_all([assignment], ["state", "skipped_at"])
            settle(member.project, [case])


def set_label(expert: Member, item: Item, label_name: str) -> None:
    """Settle any item as an expert, outside the queue."""
    with transaction.atomic():
        expert = lock_member(expert)
        label = class_named(expert.project, label_name)
        (case,) = lock_cases([item.pk])
        if (case.item.source, case.item.label_id) != (Source.EXPERT, label.pk):
            _rule(expert, case, label, assignment=None)


def _lock(assignment: Assignment) -> tuple[Member, Case, Assignment]:
    member = lock_member(assignment.member)
    (case,) = lock_cases([assignment.item_id])
    return member, case, next(each for each in case.assignments if each.pk == assignment.pk)


def _answer_as_reviewer(
    member: Member, case: Case, assignment: Assignment, label: LabelClass
) -> None:
    if assignment.state == Assignment.State.LAPSED:
        # This frees any slot whose later holder has run out of time too.
        settle(member.project, [case])
        if not case.item.free_slots or member.pk in case.seen_by:
            raise Conflict(_GONE)
        take_slot(case, assignment)
    _store(member, case, label, assignment, Review.Kind.REVIEW)
    settle(member.project, [case])


def _answer_as_expert(
    expert: Member, case: Case, assignment: Assignment, label: LabelClass
) -> None:
    # A flag that was withdrawn meanwhile is no reason to waste an expert's answer, but another
    # expert's answer is not overwritten unseen.
    rulings = [each for each in case.reviews if each.kind == Review.Kind.EXPERT]
    if any(each.created_at >= assignment.handed_at for each in rulings):
        raise Conflict(_GONE)
    _rule(expert, case, label, assignment)


def _rule(expert: Member, case: Case, label: LabelClass, assignment: Assignment | None) -> None:
    require_role(expert, Role.EXPERT)
    require_unsuspended(expert)
    _store(expert, case, label, assignment, Review.Kind.EXPERT)
    case.ruling = Outcome(Reason.EXPERT, len(case.answers), label.pk, Source.EXPERT)
    settle(expert.project, [case], by=expert)
    close_flag_by_expert(case.item)
    close_check_by_expert(case.item)


def _store(
    member: Member, case: Case, label: LabelClass, assignment: Assignment | None, kind: Review.Kind
) -> None:
    if assignment:
        assignment.state = Assignment.State.ANSWERED
        update_all([assignment], ["state", "slot"])
    review = Review(
        item=case.item,
        member=member,
        label=label,
        kind=kind,
        assignment=assignment,
        created_at=timezone.now(),
    )
    insert_all([review])
    case.reviews.append(review)
