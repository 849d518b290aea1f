"""Who may take which item next. Each queue reads its own partial index, in the index's order."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet

from labels.models import Assignment, Flag, Item, Member, Project, Queue, Review, Role, StagedAnswer
from labels.models.items import UNSTARTED
from labels.models.people import EXPERT_ROLES
from labels.models.reviews import STANDING
from labels.queries.access import items_of

# Experts are the last resort, so an item that one of them skips must come back.
EXPERT_SKIP = timedelta(days=1)


def active_members(project: Project) -> QuerySet[Member]:
    return Member.objects.filter(project=project, is_active=True, user__is_active=True)


def expected_reviewers(project: Project, limit: int) -> set[int]:
    """Up to `limit` of the members that an open item can expect a review from.

    Experts and leads may review, but an item waits for them only in a team with no reviewers.
    """
    members = active_members(project).values_list("id", flat=True)
    return set(members.filter(role=Role.REVIEWER)[:limit]) or set(members[:limit])


def unstarted_items(project: Project) -> QuerySet[Item]:
    unstarted = items_of(project).filter(UNSTARTED)
    return _without_pending_import(project, unstarted).order_by("-priority", "batch", "shuffle")


def started_items(member: Member, since: datetime | None) -> QuerySet[Item]:
    """Started items with a free slot that the member has not answered, skipped or got."""
    taken = Assignment.objects.filter(item=OuterRef("pk"), member=member, queue=Queue.REVIEW)
    started = Item.objects.filter(
        ~Exists(taken.exclude(state=Assignment.State.LAPSED)),
        ~Exists(Review.objects.filter(STANDING, item=OuterRef("pk"), member=member)),
        project=member.project_id,
        queued_at__isnull=False,
    )
    if since is not None:
        started = started.filter(queued_at__gte=since)
    return _without_pending_import(member.project, started).order_by("queued_at")


def escalated_items(expert: Member, now: datetime) -> QuerySet[Item]:
    escalated = Item.objects.filter(project=expert.project_id, escalated_at__isnull=False)
    return _open_to(expert, escalated, now).order_by("escalated_at")


def flagged_items(expert: Member, now: datetime) -> QuerySet[Item]:
    flagged = Item.objects.filter(flags__project=expert.project_id, flags__state=Flag.State.OPEN)
    return _open_to(expert, flagged, now).order_by("-flags__rank")


def _open_to(expert: Member, items: QuerySet[Item], now: datetime) -> QuerySet[Item]:
    with_an_expert = Assignment.objects.filter(
        Q(state=Assignment.State.HELD) | Q(member=expert, skipped_at__gt=now - EXPERT_SKIP),
        item=OuterRef("pk"),
        queue=Queue.EXPERT,
    )
    own_review = Review.objects.filter(STANDING, item=OuterRef("pk"), member=expert)
    their_review = Review.objects.filter(
        STANDING, item=OuterRef(OuterRef("pk")), member=OuterRef("pk")
    )
    fresh_experts = active_members(expert.project).filter(
        ~Exists(their_review), role__in=EXPERT_ROLES
    )
    open_to = items.filter(~Exists(with_an_expert), ~Exists(own_review) | ~Exists(fresh_experts))
    return _without_pending_import(expert.project, open_to)


def _without_pending_import(project: Project, items: QuerySet[Item]) -> QuerySet[Item]:
    if not project.applying_import:
        return items
    return items.filter(~Exists(StagedAnswer.objects.filter(item=OuterRef("pk"))))
