"""A lead sends a set of items to the experts, or for another review."""

import time
from collections.abc import Callable
from itertools import batched

from django.db import transaction
from django.db.models import QuerySet

from labels.actions.jobs.leases import SQLITE_PAUSE_SECONDS
from labels.actions.locks import lock_items
from labels.actions.reviewing.answering import refer
from labels.actions.reviewing.resettling import ITEMS_PER_STEP
from labels.actions.reviewing.settling import add_remark, settle
from labels.errors import Invalid
from labels.models import Item, Member, Project, Role
from labels.queries.access import require_role, require_unarchived
from labels.queries.reviewing.contexts import ItemContext
from labels.rules.enums import SETTLED_SOURCES, State
from labels.rules.reasons import Reason, Remark, Route

MOST_AT_ONCE = 10_000


def send_to_experts(lead: Member, items: QuerySet[Item]) -> int:
    """Send the items to the experts, and return how many were not there already."""

    def send(context: ItemContext) -> bool:
        if context.item.escalated_at:
            return False
        refer(context)
        return True

    return _each(lead, items, Remark.REFERRED, send)


def ask_for_another_review(lead: Member, items: QuerySet[Item]) -> int:
    """Open one more slot on each item where a review can change anything, and return how many."""

    def ask(context: ItemContext) -> bool:
        item = context.item
        is_beyond_reviews = item.is_gold or item.source in SETTLED_SOURCES
        is_beyond_reviews |= item.route == Route.PANEL or item.reason == Reason.REQUESTED
        if is_beyond_reviews or item.state == State.OPEN or item.slots > item.review_count:
            return False
        context.wants_review = True
        return True

    return _each(lead, items, Remark.SENT_BACK, ask)


def _each(
    lead: Member, items: QuerySet[Item], remark: Remark, act: Callable[[ItemContext], bool]
) -> int:
    """Act on each item, in short transactions. It is safe to repeat."""
    require_role(lead, Role.LEAD)
    require_unarchived(lead.project)
    item_ids = list(items.values_list("id", flat=True)[: MOST_AT_ONCE + 1])
    if len(item_ids) > MOST_AT_ONCE:
        raise Invalid(f"At most {MOST_AT_ONCE:,} items can be sent at once. Narrow the filter.")
    count = 0
    for chunk in batched(item_ids, ITEMS_PER_STEP):
        time.sleep(SQLITE_PAUSE_SECONDS if count else 0)
        with transaction.atomic():
            contexts = [each for each in lock_items(chunk) if not each.item.is_erased and act(each)]
            add_remark([each.item for each in contexts if not each.ruling], remark, lead)
            settle(Project.objects.get(pk=lead.project_id), contexts, by=lead)
        count += len(contexts)
    return count
