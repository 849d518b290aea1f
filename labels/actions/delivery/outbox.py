"""Storing events for final labels and finished runs, and giving each its place in the feed."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from labels.actions.locks import lock_project
from labels.db.bulk import insert_all
from labels.errors import Conflict, Invalid
from labels.models import Item, Member, OutboxEvent, Project, Run
from labels.queries.delivery.feed import last_position, placed_after, restores_of, unplaced
from labels.rules.events import LABEL_TOPICS, Topic, topic_of

PLACED_AT_ONCE = 2000


def add_label_events(items: Sequence[Item], before: Sequence[int | None]) -> None:
    """Add an event for each locked item whose final label differs from the one in `before`. The
    caller stores the items afterwards."""
    now, events = timezone.now(), []
    for item, previous in zip(items, before, strict=True):
        if topic := topic_of(previous, item.final_label_id):
            item.announced += 1
            events.append(
                OutboxEvent(
                    project_id=item.project_id,
                    topic=topic,
                    created_at=now,
                    item_id=item.pk,
                    sequence=item.announced,
                    label_id=item.final_label_id,
                    previous_label_id=previous,
                    source=item.source if item.final_label_id else "",
                )
            )
    insert_all(events)


def add_run_event(run: Run) -> None:
    OutboxEvent.objects.create(
        project_id=run.project_id, topic=Topic.RUN, created_at=timezone.now(), run=run
    )


def place_events(project: Project) -> int:
    """Append some committed events to the feed, and return how many. An event that commits late
    gets a late position, so no reader's cursor can have passed it."""
    if not unplaced(project).exists():
        return 0
    with transaction.atomic():
        waiting = unplaced(lock_project(project.pk))
        # An imported label comes before all else about its item, and the rest is in id order.
        first = (
            waiting.filter(batch__gt=0).order_by("batch").values_list("batch", flat=True).first()
        )
        same_batch = waiting.filter(batch=first or 0).order_by("id")
        ids = list(same_batch.values_list("id", flat=True)[:PLACED_AT_ONCE])
        if ids:
            shift = last_position(project) + 1 - ids[0]
            OutboxEvent.objects.filter(pk__among=ids).update(position=F("id") + shift)
    return len(ids)


def place_all_events(project: Project) -> None:
    """Append to the feed every event that has committed by now."""
    newest = unplaced(project).aggregate(last=Max("id"))["last"] or 0
    while unplaced(project).filter(id__lte=newest).exists():
        place_events(project)


def mark_follower(member: Member) -> None:
    if member.followed_on != (today := timezone.now().date()):
        Member.objects.filter(pk=member.pk).update(followed_on=today)


def read_feed(project: Project, cursor: int, limit: int) -> list[OutboxEvent]:
    """The label changes after the cursor. Fewer than the limit means that there are no more."""
    if cursor > last_position(project):
        raise Invalid("The cursor is past the end of this feed. Is it another project's?")
    if restores_of(project).filter(last_position__lt=cursor, new_position__gte=cursor).exists():
        raise Conflict(
            "A backup was restored, which undid events that this cursor has passed. "
            "Forget what the feed has told you, and read it again with no cursor."
        )
    changes = placed_after(project, cursor).filter(topic__in=LABEL_TOPICS)
    while len(found := list(changes[:limit])) < limit:
        if not place_events(project):
            # Another reader may have placed the rest meanwhile.
            return list(changes[:limit])
    return found
