"""What a restore must not undo in silence: erasures, and the labels that followers were told of."""

import time
from collections.abc import Iterator
from contextlib import closing
from itertools import batched
from pathlib import Path
from sqlite3 import connect

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from labels.actions import erasure_log
from labels.actions.announcing import announce_labels
from labels.actions.erasing import anonymize, erase_items
from labels.actions.jobs import run_job
from labels.actions.people import update_member
from labels.actions.resettling import CASES_PER_STEP
from labels.models import Announcement, Item, Job, Member, Project, Restore
from labels.models.bulk import update_all
from labels.queries.feed import last_position, restores_of
from labels.rules.announcements import LABEL_TOPICS, Topic

# By project and item: the class that followers last heard of, or None.
type Told = dict[str, dict[str, int | None]]
_LAST_POSITION = """
    SELECT coalesce(max(position), 0) FROM labels_announcement
    WHERE project_id = ? AND position IS NOT NULL
"""


def note_what_will_be_undone(backup: Path) -> None:
    """In the home, so that a restore which is interrupted still has it when it is run again."""
    told = _read_told()
    with closing(connect(backup)) as copy:
        for project in Project.objects.all():
            erasure_log.add_all_of(project)
            (position,) = copy.execute(_LAST_POSITION, [project.pk]).fetchone()
            # What an interrupted restore noted is what followers last heard.
            told.setdefault(project.key, dict(_told_since(project, position)))
    (draft := _told_file().with_suffix(".new")).write_bytes(msgspec.json.encode(told))
    draft.replace(_told_file())


def carry_on_after_restore() -> None:
    told = _read_told()
    for project in Project.objects.all():
        _leap(project)
        _correct_followers(project, told.get(project.key, {}))
        _erase_again(project)
    _told_file().unlink(missing_ok=True)


def _told_file() -> Path:
    return settings.HOME / "restoring.json"


def _read_told() -> Told:
    return msgspec.json.decode(_told_file().read_bytes()) if _told_file().exists() else {}


def _told_since(project: Project, position: int) -> Iterator[tuple[str, int | None]]:
    # After an earlier restore, the backup may be of a past that this database does not share.
    position = min([position, *restores_of(project).values_list("last_position", flat=True)])
    newer = Announcement.objects.filter(project=project, topic__in=LABEL_TOPICS).filter(
        Q(position__gt=position) | Q(position=None, batch__lte=project.published_batch)
    )
    rows = newer.order_by("id").values_list("item__external_id", "lost_item", "label")
    return ((item_id or lost_item, label_id) for item_id, lost_item, label_id in rows)


def _leap(project: Project) -> None:
    """By the clock, which alone knows how far the feed may have got since the backup."""
    now, last = timezone.now(), last_position(project)
    with transaction.atomic():
        notice = Announcement.objects.create(project=project, topic=Topic.RESTORED, created_at=now)
        offset = restores_of(project).aggregate(most=Max("sequence_offset"))["most"] or 0
        Restore.objects.create(
            project=project,
            created_at=now,
            last_announcement_id=notice.pk,
            last_position=last,
            new_position=max(time.time_ns() // 1000, last),
            sequence_offset=max(time.time_ns() // 1_000_000, offset + 1000),
        )


def _correct_followers(project: Project, told: dict[str, int | None]) -> None:
    for item_ids in batched(told, CASES_PER_STEP):
        visible = Item.objects.filter(project=project, batch__lte=project.published_batch)
        items = list(visible.filter(external_id__among=item_ids).defer("data"))
        lost = {key for key in item_ids if told[key]} - {item.external_id for item in items}
        with transaction.atomic():
            announce_labels(items, [told[item.external_id] for item in items])
            update_all(items, ["announced"])
            # Their sequence is 0, so that an item which is imported again starts above it.
            Announcement.objects.bulk_create(
                Announcement(
                    project=project,
                    topic=Topic.WITHDRAWN,
                    created_at=timezone.now(),
                    lost_item=key,
                    previous_label_id=told[key],
                )
                for key in sorted(lost)
            )


def _erase_again(project: Project) -> None:
    item_ids, digests = erasure_log.read(project)
    if not (item_ids or digests):
        return
    # An import that the backup caught halfway may hold the same rows. Its worker is gone.
    importing = project.jobs.filter(kind=Job.Kind.IMPORT)
    importing.update(lease_until=None, due_at=timezone.now())
    run_job(project.pk, Job.Kind.IMPORT)
    erase_items(project, Item.objects.filter(project=project, external_id__among=item_ids), None)
    for member in project.members.filter(name_digest=""):
        if Member.digest_of(project.pk, member.name) in digests:
            update_member(member, is_active=False)
            anonymize(member, None)
