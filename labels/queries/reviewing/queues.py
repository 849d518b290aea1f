"""Who may take which item next. Each queue reads its own partial index, in the index's order."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from labels.db.prepared import prepared
from labels.models import Assignment, Flag, Item, Member, Project, Queue, Review, Role, StagedAnswer
from labels.models.items import UNSTARTED
from labels.models.people import EXPERT_ROLES
from labels.models.reviews import IN_SLOTS
from labels.queries.access import items_of, published_items
from labels.queries.reviewing.contexts import ItemContext
from labels.rules.enums import SETTLED_SOURCES, State

# Experts are the last resort, so an item that one of them skips must come back.
EXPERT_SKIP = timedelta(days=1)


def active_members(project: Project | int) -> QuerySet[Member]:
    return Member.objects.filter(
        project=project, is_active=True, is_suspended=False, user__is_active=True
    )


def expected_reviewers(project: Project, limit: int) -> set[int]:
    """Find up to `limit` of the members that an open item can expect a review from.

    Experts and leads may review, but an item waits for them only in a team with no reviewers.
    """
    reviewers = _some_members(project.pk, True, most=limit)
    return {member_id for (member_id,) in reviewers or _some_members(project.pk, False, most=limit)}


@prepared
def _some_members(
    project_id: int, only_reviewers: bool, *, most: int
) -> QuerySet[Member, tuple[int]]:
    members = active_members(project_id).values_list("id")
    return (members.filter(role=Role.REVIEWER) if only_reviewers else members)[:most]


def with_no_reviewer_left(project: Project, contexts: Sequence[ItemContext]) -> set[int]:
    """The ids of the items that everybody who is expected to review has answered or skipped."""
    seen_by = {context.item.pk: context.seen_by for context in contexts}
    if not seen_by:
        return set()
    # One more reviewer than have seen any item is enough to tell, in a team of any size.
    team = expected_reviewers(project, limit=max(map(len, seen_by.values())) + 1)
    return {item_id for item_id, members in seen_by.items() if team and team <= members}


def unstarted_items(project: Project) -> QuerySet[Item]:
    return unstarted(project.pk, project.published_batch, project.applying_import)


def unstarted(project_id: int, batch: int, is_applying: bool) -> QuerySet[Item]:
    items = published_items(project_id, batch).filter(UNSTARTED)
    return _without_pending_import(is_applying, items).order_by("-priority", "batch", "shuffle")


def started(
    member_id: int, project_id: int, since: datetime | None, is_applying: bool
) -> QuerySet[Item]:
    """Started items with a free slot that the member has not answered, skipped or got."""
    taken = Assignment.objects.filter(item=OuterRef("pk"), member=member_id, queue=Queue.REVIEW)
    items = Item.objects.filter(
        ~Exists(taken.exclude(state=Assignment.State.LAPSED)),
        ~Exists(_answers_by(member_id).exclude(kind=Review.Kind.EXPERT)),
        project=project_id,
        queued_at__isnull=False,
    )
    if since is not None:
        items = items.filter(queued_at__gte=since)
    return _without_pending_import(is_applying, items).order_by("queued_at")


def gold_items(project: Project) -> QuerySet[Item]:
    return _without_pending_import(project.applying_import, items_of(project).filter(is_gold=True))


def unseen_gold(member: Member) -> QuerySet[Item]:
    handed = Assignment.objects.filter(item=OuterRef("pk"), member=member)
    unseen = gold_items(member.project).filter(~Exists(handed), ~Exists(_answers_by(member.pk)))
    return unseen.order_by("shuffle")


def expert_queues(expert: Member, now: datetime) -> list[QuerySet[Item]]:
    """List the expert's three queues: escalated items, flags, and spot checks in random order."""
    project_id = expert.project_id
    escalated = Item.objects.filter(project=project_id, escalated_at__isnull=False)
    return [
        _open_to(expert, escalated, now).order_by("escalated_at"),
        _open_to(expert, with_open_flag(project_id), now).order_by("-flags__rank"),
        _open_to(expert, unchecked_sample(project_id), now).order_by("checks__key"),
    ]


def with_open_flag(project_id: int) -> QuerySet[Item]:
    return Item.objects.filter(flags__project=project_id, flags__state=Flag.State.OPEN)


def unchecked_sample(project_id: int) -> QuerySet[Item]:
    """The sampled labels that still stand as they were drawn."""
    sampled = Item.objects.filter(
        checks__project=project_id,
        checks__is_current=True,
        checks__is_right__isnull=True,
        checks__label=F("label"),
        state=State.FINAL,
        is_gold=False,
        is_erased=False,
    )
    return sampled.exclude(source__in=SETTLED_SOURCES)


def _answers_by(member_id: int) -> QuerySet[Review]:
    return Review.objects.filter(item=OuterRef("pk"), member=member_id)


def _open_to(expert: Member, items: QuerySet[Item], now: datetime) -> QuerySet[Item]:
    with_an_expert = Assignment.objects.filter(
        Q(state=Assignment.State.HELD) | Q(member=expert, skipped_at__gt=now - EXPERT_SKIP),
        item=OuterRef("pk"),
        queue=Queue.EXPERT,
    )
    own_review = Review.objects.filter(IN_SLOTS, item=OuterRef("pk"), member=expert)
    their_review = Review.objects.filter(
        IN_SLOTS, item=OuterRef(OuterRef("pk")), member=OuterRef("pk")
    )
    fresh_experts = active_members(expert.project).filter(
        ~Exists(their_review), role__in=EXPERT_ROLES
    )
    open_to = items.filter(~Exists(with_an_expert), ~Exists(own_review) | ~Exists(fresh_experts))
    return _without_pending_import(expert.project.applying_import, open_to)


def _without_pending_import(is_applying: bool, items: QuerySet[Item]) -> QuerySet[Item]:
    if not is_applying:
        return items
    return items.filter(~Exists(StagedAnswer.objects.filter(item=OuterRef("pk"))))
