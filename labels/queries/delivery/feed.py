"""The events in order, and as other systems get them."""

from collections.abc import Iterable, Sequence

from django.db.models import Max, QuerySet

from labels.models import Item, Member, OutboxEvent, Project, Restore, Run
from labels.rules.events import Topic


def unplaced(project: Project) -> QuerySet[OutboxEvent]:
    waiting = OutboxEvent.objects.filter(project=project, position__isnull=True)
    return waiting.filter(batch__lte=project.published_batch)


def placed_after(project: Project, position: int) -> QuerySet[OutboxEvent]:
    placed = OutboxEvent.objects.filter(project=project, position__isnull=False)
    return placed.filter(position__gt=position).order_by("position")


def restores_of(project: Project) -> QuerySet[Restore]:
    return Restore.objects.filter(project=project).order_by("id")


def last_position(project: Project) -> int:
    placed = placed_after(project, 0).aggregate(last=Max("position"))["last"] or 0
    return max([int(placed), *restores_of(project).values_list("new_position", flat=True)])


def sequence_of(event: OutboxEvent, restores: Iterable[Restore]) -> int:
    """The event's sequence number as followers get it, raised by any restore before it."""
    earlier = [each for each in restores if each.last_announcement_id < event.pk]
    return event.sequence + max((each.sequence_offset for each in earlier), default=0)


def last_sequence_of(item: Item) -> int:
    last = OutboxEvent.objects.filter(item=item, sequence=item.announced).first()
    return sequence_of(last, restores_of(item.project)) if last else 0


def followers_of(project: Project) -> tuple[list[str], list[Member]]:
    """The webhooks' hosts, and the members whose tokens have read the feed."""
    readers = project.members.filter(is_active=True, followed_on__isnull=False)
    return sorted({each.host for each in project.webhooks.all()}), list(readers.order_by("name"))


def payloads_of(project: Project, events: Sequence[OutboxEvent]) -> list[dict[str, object]]:
    """The events as followers get them. They hold none of an item's content."""
    names = {each.pk: each.name for each in Project.objects.get(pk=project.pk).all_classes}
    items = Item.objects.filter(pk__among=[each.item_id for each in events if each.item_id])
    ids = dict(items.values_list("id", "external_id"))
    runs = Run.objects.filter(pk__in=[each.run_id for each in events if each.run_id])
    ends = {row.pop("id"): row for row in map(dict, runs.values("id", "state", "message"))}
    restores = list(restores_of(project))

    def about(each: OutboxEvent) -> dict[str, object]:
        if each.topic == Topic.RUN:
            return {"run": each.run_id, **ends[each.run_id]}
        if each.topic == Topic.RESTORED:
            return {"id": None, "sequence": 0}
        return {
            "id": ids[each.item_id] if each.item_id else each.lost_item,
            "sequence": sequence_of(each, restores),
            "label": names.get(each.label_id or 0),
            "previous_label": names.get(each.previous_label_id or 0),
            "class_id": each.label_id,
            "previous_class_id": each.previous_label_id,
            "source": each.source or None,
        }

    return [
        {
            "type": each.topic,
            "timestamp": each.created_at,
            "data": {"project": project.slug, **about(each)},
        }
        for each in events
    ]
