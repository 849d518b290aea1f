"""Suspending a reviewer, and voiding their reviews. Nothing is deleted."""

from django.db import transaction
from django.utils import timezone

from labels.actions.audit_log import log_for_member
from labels.actions.jobs.dispatch import request_a_newer_run, request_job_by_size
from labels.actions.jobs.leases import Lease
from labels.actions.locks import lock_items
from labels.actions.people.members import change_member
from labels.actions.reviewing.budget_credit import withdraw_credit
from labels.actions.reviewing.counting import update_counters
from labels.actions.reviewing.flagging import refresh_flags
from labels.actions.reviewing.resettling import ITEMS_PER_STEP, request_restaffing
from labels.actions.reviewing.settling import add_remark, settle
from labels.db.bulk import update_all
from labels.errors import Conflict
from labels.models import Assignment, Job, Member, Project, Review, Role
from labels.models.reviews import COUNTED
from labels.queries.access import require_role, require_unarchived
from labels.queries.reviewing.counters import Kind, counters_of
from labels.rules.reasons import Remark


def suspend(lead: Member, member: Member) -> None:
    """Give the member no more work, and free their holds. Their reviews stand."""
    require_role(lead, Role.LEAD)
    with transaction.atomic():
        change_member(member, {"is_suspended": True})
        log_for_member(member, "Suspended {member}.", lead)
        request_restaffing(member.project)


def reinstate(lead: Member, member: Member) -> None:
    """End a suspension. Voided reviews stay void, and the member never gets their items again."""
    require_role(lead, Role.LEAD)
    with transaction.atomic():
        if change_member(member, {"is_suspended": False}).voiding_by_id:
            raise Conflict(f"{member}'s reviews are still being voided. Try again in a moment.")
        log_for_member(member, "Reinstated {member}.", lead)
        request_restaffing(member.project)


def void_reviews(lead: Member, member: Member) -> int:
    """Suspend the member, and decide their items again without them. Returns how many there are."""
    require_role(lead, Role.LEAD)
    require_unarchived(lead.project)
    with transaction.atomic():
        change_member(member, {"is_suspended": True, "voiding_by": lead})
        _close_gate(member.project_id)
        count = counters_of(member.project).members[Kind.REVIEWS][member.pk]
        log_for_member(member, f"Voided the reviews of {{member}}: {count:,}.", lead)
        request_restaffing(member.project)
        request_job_by_size(member.project_id, Job.Kind.VOID, count)
    return count


def finish_voiding(lease: Lease) -> None:
    members = Member.objects.filter(project=lease.project_id, voiding_by__isnull=False)
    for member in members.select_related("voiding_by"):
        remaining = Review.objects.filter(COUNTED, member=member).values_list("item", flat=True)
        while item_ids := list(remaining[:ITEMS_PER_STEP]):
            with lease.step():
                _void(member, item_ids)
        refresh_flags(lease.project_id)
        with lease.step():
            members.filter(pk=member.pk).update(voiding_by=None)
            withdraw_credit(lease.project_id)
            _close_gate(lease.project_id)
            # The model and the other reviewers' stats were learned from those reviews too.
            request_a_newer_run(lease.project_id, "reviews voided")


def _close_gate(project_id: int) -> None:
    Project.objects.filter(pk=project_id).update(voided_at=timezone.now())


def _void(member: Member, item_ids: list[int]) -> None:
    contexts, now = lock_items(item_ids), timezone.now()
    reviews = []
    for context in contexts:
        own = [each for each in context.reviews if each.member_id == member.pk and each.is_counted]
        frees_a_slot = any(each.fills_slot for each in own)
        for review in own:
            review.counts, review.voided_at = False, now
        if frees_a_slot:
            context.note_lost_answer()
        reviews += own
    answered = {review.assignment_id for review in reviews}
    holds = [each for context in contexts for each in context.assignments if each.pk in answered]
    for assignment in holds:
        assignment.state = Assignment.State.VOIDED
    affected = [each for each in contexts if each.has_lost_an_answer]
    update_all(reviews, ["counts", "voided_at"])
    update_all(holds, ["state"])
    add_remark([each.item for each in affected], Remark.VOIDED, member.voiding_by)
    settle(Project.objects.get(pk=member.project_id), affected)
    update_counters(member.project_id, contexts)
