"""Row locks, on PostgreSQL. On SQLite every transaction already holds the one write lock.

They are all FOR NO KEY UPDATE, so that they never hold up a new row that refers to the locked one.
"""

from collections.abc import Collection

from django.db.models import QuerySet

from labels.errors import NotFound
from labels.models import Item, Member, Project
from labels.queries.access import RUN_DETAILS
from labels.queries.cases import Case, load_cases


def lock_member(member: Member) -> Member:
    """The member and their project as they are now. One person's requests run one at a time."""
    locked = (
        Member.objects.select_for_update(of=["self"], no_key=True)
        .select_related("project__run")
        .defer(*(f"project__run__{name}" for name in RUN_DETAILS))
        .get(pk=member.pk)
    )
    if not locked.is_active:
        raise NotFound("You are no longer a member of this project.")
    return locked


def lock_project(project_id: int) -> Project:
    return Project.objects.select_for_update(no_key=True).get(pk=project_id)


def lock_cases(item_ids: Collection[int], *, skip_locked: bool = False) -> list[Case]:
    items = Item.objects.select_for_update(no_key=True, skip_locked=skip_locked).defer("data")
    return load_cases(list(items.filter(pk__in=item_ids).order_by("id")))


def lock_first(queue: QuerySet[Item]) -> Item | None:
    """The first item of the queue that no other request is working on."""
    return queue.select_for_update(of=["self"], no_key=True, skip_locked=True).first()
