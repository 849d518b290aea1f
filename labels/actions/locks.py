"""Row locks, on PostgreSQL. On SQLite every transaction already holds the one write lock.

They are all FOR NO KEY UPDATE, so that they never hold up a new row that refers to the locked one.
"""

from collections.abc import Collection

from django.db.models import Model, Q, QuerySet

from labels.db.prepared import among, prepared
from labels.errors import NotFound
from labels.models import BudgetCredit, Field, Item, LabelClass, Member, Project, User, Webhook
from labels.queries.access import RUN_DETAILS, require_unarchived
from labels.queries.reviewing.contexts import ItemContext, load_contexts


def lock_member(member: Member) -> Member:
    """Lock the member and read their project anew, so their requests run one at a time."""
    (locked,) = _locked_members(member.pk)
    if not locked.is_active:
        raise NotFound("You are no longer a member of this project.")
    return locked


def lock_project(project_id: int) -> Project:
    return Project.objects.select_for_update(no_key=True).get(pk=project_id)


def lock_unarchived(project_id: int) -> Project:
    require_unarchived(project := lock_project(project_id))
    return project


def lock_admins(user: User) -> list[User]:
    """Lock the user and the active admins in one order, and return the admins."""
    admins = Q(is_active=True, is_superuser=True)
    people = User.objects.select_for_update(no_key=True).filter(admins | Q(pk=user.pk))
    return [each for each in people.order_by("id") if each.is_active and each.is_superuser]


def lock_for_edit[M: Model](row: M) -> M:
    """Lock the row until the commit, after the locks that its actions take first."""
    if isinstance(row, Project):
        list(BudgetCredit.objects.select_for_update(no_key=True).filter(project=row))
    elif isinstance(row, LabelClass | Field | Webhook):
        lock_project(row.project_id)
    elif isinstance(row, User):
        lock_admins(row)
    return type(row)._default_manager.select_for_update(no_key=True).get(pk=row.pk)


def lock_items(item_ids: Collection[int], *, skip_locked: bool = False) -> list[ItemContext]:
    return load_contexts(_locked_items(list(item_ids), skip_locked))


def lock_first(queue: QuerySet[Item]) -> Item | None:
    return next(iter(first_free(queue)), None)


def first_free(queue: QuerySet[Item]) -> QuerySet[Item]:
    """Locks the first item of the queue that no other request is working on."""
    return queue.select_for_update(of=["self"], no_key=True, skip_locked=True)[:1]


@prepared
def _locked_members(member_id: int) -> QuerySet[Member]:
    return (
        Member.objects.select_for_update(of=["self"], no_key=True)
        .select_related("project__run")
        .defer(*(f"project__run__{name}" for name in RUN_DETAILS))
        .filter(pk=member_id)
    )


@prepared
def _locked_items(item_ids: list[int], skip_locked: bool) -> QuerySet[Item]:
    items = Item.objects.select_for_update(no_key=True, skip_locked=skip_locked).defer("data")
    return items.filter(among("pk", item_ids)).order_by("id")
