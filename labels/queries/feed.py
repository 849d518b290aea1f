"""The announcements in order, and as other systems get them."""

from collections.abc import Sequence

from django.db.models import Max, QuerySet

from labels.models import Announcement, Item, Project, Run


def unplaced(project: Project) -> QuerySet[Announcement]:
    waiting = Announcement.objects.filter(project=project, position__isnull=True)
    return waiting.filter(batch__lte=project.published_batch)


def placed_after(project: Project, position: int) -> QuerySet[Announcement]:
    placed = Announcement.objects.filter(project=project, position__isnull=False)
    return placed.filter(position__gt=position).order_by("position")


def last_position(project: Project) -> int:
    return int(placed_after(project, 0).aggregate(last=Max("position"))["last"] or 0)


def payloads_of(project: Project, announcements: Sequence[Announcement]) -> list[dict[str, object]]:
    """They hold no field of an item, so a receiver needs no right to its content."""
    names = {each.pk: each.name for each in Project.objects.get(pk=project.pk).all_classes}
    items = Item.objects.filter(pk__among=[each.item_id for each in announcements if each.item_id])
    ids = dict(items.values_list("id", "external_id"))
    runs = Run.objects.filter(pk__in=[each.run_id for each in announcements if each.run_id])
    ends = {row.pop("id"): row for row in map(dict, runs.values("id", "state", "message"))}

    def about(each: Announcement) -> dict[str, object]:
        if each.item_id is None:
            return {"run": each.run_id, **ends[each.run_id]}
        return {
            "id": ids[each.item_id],
            "sequence": each.sequence,
            "label": names.get(each.label_id or 0),
            "previous_label": names.get(each.previous_label_id or 0),
            "source": each.source or None,
        }

    return [
        {
            "type": each.topic,
            "timestamp": each.created_at,
            "data": {"project": project.slug, **about(each)},
        }
        for each in announcements
    ]
