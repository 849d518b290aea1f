"""The only ways to remove a part of a project: erasing items, and making a member anonymous."""

import re

import axes.utils
from django.contrib.admin.models import LogEntry
from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from labels.actions.audit_log import log_action
from labels.actions.importing.images import delete_images
from labels.actions.importing.uploads import discard_drafts
from labels.actions.jobs.dispatch import request_job
from labels.actions.locks import lock_items
from labels.actions.projects.classes import lock_without_import
from labels.actions.retention import erasure_log
from labels.actions.reviewing.flagging import refresh_flags
from labels.actions.reviewing.resettling import ITEMS_PER_STEP
from labels.actions.reviewing.settling import add_remark, settle
from labels.db import search_index
from labels.errors import Conflict
from labels.formats import quote
from labels.models import (
    Assignment,
    AuditLogEntry,
    Item,
    Job,
    Member,
    Project,
    Review,
    Score,
    SpotCheck,
)
from labels.queries.chunks import rows_in_chunks
from labels.rules.reasons import Remark

# As `quote` writes it, or a number as a report says that it was or could be read.
_QUOTED = re.compile(
    r"""(?<!\w)(?<![Cc]olumn )(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
    r"|(?<=was read as )[-+.\d]*\d|(?<=could be )[-+.\d]+ or [-+.\d]*\d"
)


def erase_items(project: Project, items: QuerySet[Item], by: Member | None) -> int:
    """Remove the items' fields, images, notes and scores. Their ids, reviews and final labels stay.
    Returns how many were not erased before. It is safe to repeat."""
    count = 0
    unerased = items.filter(is_erased=False)
    for chunk in rows_in_chunks(unerased, "external_id", "data", size=ITEMS_PER_STEP):
        names = [row.external_id for row in chunk]
        with transaction.atomic():
            _erase(project, [row.id for row in chunk], by)
            if lock_without_import(project.pk).indexed_through:
                search_index.erase((row.id, row.external_id) for row in chunk)
                request_job(project.pk, Job.Kind.INDEX)
            refresh_flags(project.pk)
            text = f"Erased {', '.join(map(repr, names))}."
            log_action(project, AuditLogEntry.Topic.ERASURES, text, by)
            for row in chunk:
                delete_images(row.id, row.data)
            erasure_log.add(project, items=names)
        count += len(chunk)
    _unquote_reports(project)
    # An upload that was never imported may hold the same rows.
    discard_drafts(project.imports.all())
    flush_old_pages()
    return count


def anonymize(member: Member, by: Member | None) -> str:
    """Give the member a neutral name, which is returned, and delete an unused account."""
    with transaction.atomic():
        member = Member.objects.select_for_update(no_key=True).get(pk=member.pk)
        if member.name_digest:
            return member.name
        if member.user and member.is_active:
            raise Conflict(f"{member} is still a member. Remove them from the project first.")
        project, user = lock_without_import(member.project_id), member.user
        _unquote_reports(project)
        member.name_digest = Member.digest_of(project.pk, member.name)
        member.name, member.user, member.is_active = f"anonymous #{member.pk}", None, False
        member.save()
        admin_log = LogEntry.objects.filter(content_type__app_label="labels")
        admin_log.filter(content_type__model="member", object_id=member.pk).delete()
        if user and not (user.is_staff or user.memberships.exists()):
            admin_log.filter(content_type__model="user", object_id=user.pk).delete()
            axes.utils.reset(username=user.username)
            user.delete()
        text = "Made a member anonymous, as {member}."
        log_action(project, AuditLogEntry.Topic.ERASURES, text, by, member)
        erasure_log.add(project, members=[member.name_digest])
    flush_old_pages()
    return member.name


def _erase(project: Project, item_ids: list[int], by: Member | None) -> None:
    lock_items(item_ids)
    gone = {"data": "{}", "is_erased": True, "is_gold": False}
    Item.objects.filter(pk__in=item_ids).update(**gone)
    holds = Assignment.objects.filter(item__in=item_ids, state=Assignment.State.HELD)
    holds.update(expires_at=timezone.now())
    # People quote an item in their notes.
    for model in (Review, Assignment):
        model.objects.filter(item__in=item_ids).exclude(note="").update(note="")
    contexts = lock_items(item_ids)
    add_remark([each.item for each in contexts], Remark.ERASURE, by)
    settle(Project.objects.get(pk=project.pk), contexts, by=by)
    SpotCheck.objects.filter(item__in=item_ids, is_right=None).update(is_current=False)
    Score.objects.filter(run__in=project.runs.filter(is_dropped=False), item__in=item_ids).delete()


def _unquote_reports(project: Project) -> None:
    """Blank every quote in the imports' reports, but for columns, classes and ids. A cell is quoted
    as it was typed, which may not be how it was stored, so none can be matched to an item."""
    names = {quote(each.name) for each in project.fields}
    names |= {quote(each.name) for each in project.all_classes}

    def without(text: str) -> str:
        quotes = set(_QUOTED.findall(text)) - names
        texts = [each[1:-1] for each in quotes]
        ids = Item.objects.filter(project=project, external_id__among=texts)
        quotes -= set(map(quote, ids.values_list("external_id", flat=True))) if quotes else set()
        return _QUOTED.sub(lambda found: "(erased)" if found[0] in quotes else found[0], text)

    reports = project.imports.filter(Q(message__regex="['\"]") | ~Q(notes=[]))
    for chunk in rows_in_chunks(reports, "message", "notes"):
        for key, message, notes in chunk:
            cleaned = {"message": without(message), "notes": list(map(without, notes))}
            if cleaned != {"message": message, "notes": notes}:
                project.imports.filter(pk=key).update(**cleaned)


def flush_old_pages() -> None:
    """Empty SQLite's log, which keeps earlier copies of the rows. A long reader prevents that, so
    beat calls this too."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
            # Writers wait meanwhile, so a long reader is not waited for.
            cursor.execute("PRAGMA busy_timeout=1000")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            cursor.execute(f"PRAGMA busy_timeout={usual}")
