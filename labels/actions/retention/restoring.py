"""What a restore must not undo in silence: erasures, webhooks, and what followers were told."""

import time
from contextlib import closing
from itertools import batched
from pathlib import Path
from sqlite3 import connect
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Max, Min, OuterRef, Q
from django.utils import timezone

from labels.actions.delivery.outbox import add_label_events
from labels.actions.jobs.dispatch import run_job
from labels.actions.people.members import update_member
from labels.actions.retention import erasure_log
from labels.actions.retention.erasing import anonymize, erase_items
from labels.actions.reviewing.resettling import ITEMS_PER_STEP
from labels.db.bulk import update_all
from labels.models import Delivery, Item, Job, Member, OutboxEvent, Project, Restore
from labels.queries.access import items_of
from labels.queries.delivery.feed import last_position, restores_of
from labels.rules.events import LABEL_TOPICS, Topic

# By item: the classes that a follower may have last heard of, the latest last. None is no label.
type SentLabels = dict[str, list[int | None]]
_WEBHOOK_SETTINGS = (
    *("salt", "url", "secret", "former_secrets"),
    *("topics", "is_active", "is_gone", "created_at", "failed_rounds", "rests_until"),
)
_LAST_POSITION = """
    SELECT coalesce(max(position), 0) FROM labels_announcement
    WHERE project_id = ? AND position IS NOT NULL
"""


class _Followers(msgspec.Struct):
    """A project's webhooks, and what they had been told, before the restore."""

    slug: str
    webhooks: list[dict[str, Any]]
    told: SentLabels


def save_what_will_be_undone(backup: Path) -> None:
    """Save the followers' state to the home, where an interrupted restore finds it again."""
    saved = _read_state()
    with closing(connect(backup)) as copy:
        for project in Project.objects.all():
            erasure_log.add_all_of(project)
            (position,) = copy.execute(_LAST_POSITION, [project.pk]).fetchone()
            webhooks = list(project.webhooks.order_by("id").values(*_WEBHOOK_SETTINGS))
            followers = _Followers(project.slug, webhooks, _sent_since(project, position))
            # What an interrupted restore saved is what followers last heard.
            saved.setdefault(project.key, followers)
    (draft := _state_file().with_suffix(".new")).touch(mode=0o600)
    draft.write_bytes(msgspec.json.encode(saved))
    draft.replace(_state_file())


def carry_on_after_restore() -> list[str]:
    """Correct the followers, and erase again. Returns the projects with webhooks that are gone."""
    saved = _read_state()
    for project in Project.objects.all():
        if followers := saved.pop(project.key, None):
            _keep_webhooks(project, followers.webhooks)
        _skip_feed_ahead(project)
        _correct_followers(project, followers.told if followers else {})
        _erase_again(project)
    _state_file().unlink(missing_ok=True)
    return [each.slug for each in saved.values() if each.webhooks]


def _state_file() -> Path:
    return settings.HOME / "restoring.json"


def _read_state() -> dict[str, _Followers]:
    content = _state_file().read_bytes() if _state_file().exists() else b"{}"
    return msgspec.json.decode(content, type=dict[str, _Followers])


def _sent_since(project: Project, position: int) -> SentLabels:
    # After an earlier restore, the backup may be of a past that this database does not share.
    position = min([position, *restores_of(project).values_list("last_position", flat=True)])
    newer = OutboxEvent.objects.filter(project=project, topic__in=LABEL_TOPICS).filter(
        Q(position__gt=position) | Q(position=None, batch__lte=project.published_batch)
    )
    slowest = project.webhooks.aggregate(cursor=Min("cursor"))["cursor"]
    deliveries = Delivery.objects.filter(
        webhook__in=project.webhooks.all(), announcement=OuterRef("pk")
    )
    rows = newer.annotate(waits=Exists(deliveries.exclude(state=Delivery.State.DELIVERED)))
    columns = ("item__external_id", "lost_item", "previous_label", "label", "position", "waits")
    told: SentLabels = {}
    for item_id, lost_item, before, after, at, waits in rows.order_by("id").values_list(*columns):
        key = item_id or lost_item
        # A receiver that has not had the event still holds what came before it.
        is_missed = waits or (slowest is not None and (at is None or at > slowest))
        told[key] = [*told.get(key, [before]), after] if is_missed else [after]
    return told


def _keep_webhooks(project: Project, webhooks: list[dict[str, Any]]) -> None:
    """Keep the webhooks as they were just before the restore, since their receivers are."""
    gone = project.webhooks.exclude(salt__in=[each["salt"] for each in webhooks])
    project.jobs.filter(kind=Job.Kind.DELIVER, subject__in=gone.values("pk")).delete()
    gone.delete()
    for each in webhooks:
        project.webhooks.update_or_create(
            salt=each["salt"],
            defaults=each,
            create_defaults=each | {"cursor": last_position(project)},
        )


def _skip_feed_ahead(project: Project) -> None:
    """Move the feed past any position that it may have reached since the backup, by the clock."""
    now, last = timezone.now(), last_position(project)
    with transaction.atomic():
        notice = OutboxEvent.objects.create(project=project, topic=Topic.RESTORED, created_at=now)
        offset = restores_of(project).aggregate(most=Max("sequence_offset"))["most"] or 0
        Restore.objects.create(
            project=project,
            created_at=now,
            last_announcement_id=notice.pk,
            last_position=last,
            new_position=max(time.time_ns() // 1000, last),
            sequence_offset=max(time.time_ns() // 1_000_000, offset + 1000),
        )


def _correct_followers(project: Project, told: SentLabels) -> None:
    def outdated(key: str, label_id: int | None) -> int | None:
        return next((each for each in reversed(told[key]) if each != label_id), label_id)

    for item_ids in batched(told, ITEMS_PER_STEP):
        items = list(items_of(project).filter(external_id__among=item_ids).defer("data"))
        heard = [outdated(item.external_id, item.final_label_id) for item in items]
        lost = {key for key in item_ids if any(told[key])} - {item.external_id for item in items}
        with transaction.atomic():
            add_label_events(items, heard)
            update_all(items, ["announced"])
            # Their sequence is 0, so that an item which is imported again starts above it.
            OutboxEvent.objects.bulk_create(
                OutboxEvent(
                    project=project,
                    topic=Topic.WITHDRAWN,
                    created_at=timezone.now(),
                    lost_item=key,
                    previous_label_id=outdated(key, None),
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
