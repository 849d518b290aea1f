"""Gold items: those whose class is known, which every reviewer meets among the others."""

import random

from django.db import transaction
from django.db.models import QuerySet

from labels.actions.locks import lock_first, lock_items, lock_member
from labels.actions.reviewing.budget_credit import pay_for_gold
from labels.actions.reviewing.flagging import refresh_flags
from labels.actions.reviewing.settling import add_remark
from labels.db.bulk import update_all
from labels.db.prepared import prepared
from labels.errors import Conflict
from labels.models import Item, Member, Role
from labels.queries.access import require_role, require_unsuspended
from labels.queries.reviewing import queues
from labels.queries.reviewing.contexts import ItemContext
from labels.rules.enums import GOLD_SOURCES
from labels.rules.reasons import Remark


def set_gold(expert: Member, item: Item, is_gold: bool) -> None:
    with transaction.atomic():
        expert = lock_member(expert)
        require_role(expert, Role.EXPERT)
        require_unsuspended(expert)
        (context,) = lock_items([item.pk])
        if is_gold and context.item.is_erased:
            raise Conflict("An erased item cannot be gold.")
        if is_gold and context.item.source not in GOLD_SOURCES:
            raise Conflict("Only an expert's or an imported label can be gold. Settle it first.")
        mark_gold([context], is_gold, by=expert)
        refresh_flags(expert.project_id)


def mark_gold(contexts: list[ItemContext], is_gold: bool, by: Member | None = None) -> None:
    changed = [each.item for each in contexts if each.item.is_gold != is_gold]
    for item in changed:
        item.is_gold = is_gold
    update_all(changed, ["is_gold"])
    add_remark(changed, Remark.GOLD if is_gold else Remark.NOT_GOLD, by)


def draw_gold(member: Member, has_started_work: bool) -> Item | None:
    """Now and then, pick a gold item that is new to the member. Call this inside a transaction."""
    project = member.project
    if random.random() >= project.gold_share or not _any_gold(project.pk):
        return None
    # An item after the work has run out would give itself away.
    if not has_started_work and not queues.unstarted_items(project).exists():
        return None
    unseen, start = queues.unseen_gold(member), random.getrandbits(31)
    later, earlier = unseen.filter(shuffle__gte=start), unseen.filter(shuffle__lt=start)
    item = lock_first(later) or lock_first(earlier)
    if item is None or (project.rules.has_budget and not pay_for_gold(project)):
        return None
    return item


@prepared
def _any_gold(project_id: int) -> QuerySet[Item, tuple[int]]:
    gold = Item.objects.filter(project=project_id, is_gold=True)
    return gold.order_by("shuffle").values_list("id")[:1]
