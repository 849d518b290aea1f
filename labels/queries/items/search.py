"""Finding items by their content, and by how their labels came about."""

from dataclasses import dataclass, replace

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from labels.formats import decode_data, display
from labels.models import Field, Item, Member, Project, Review, Role
from labels.models.reviews import COUNTED
from labels.queries.access import items_of, require_role
from labels.queries.items.text_search import MOST_CANDIDATES, with_words
from labels.queries.reviewing.counters import counters_of
from labels.queries.reviewing.flags import standing_findings
from labels.rules.enums import NEVER_SHOWN, FieldKind

EXCERPT_LENGTH = 160


@dataclass(frozen=True)
class Search:
    words: str = ""
    label: int | None = None
    state: str = ""
    source: str = ""
    reviewer: int | None = None
    agreement: str = ""
    """Empty, "split" or "unanimous"."""
    suspicion: float | None = None
    """Only flagged labels that are at least this suspicious, worst first."""
    flagged: bool | None = None
    gold: bool | None = None
    with_experts: bool | None = None
    """It is a tie or has nobody left to review it, or somebody sent it to the experts."""


def matching_items(member: Member, search: Search) -> QuerySet[Item]:
    """The items that match the search, in no order and whatever their suspicion."""
    require_role(member, Role.EXPERT)
    project = member.project
    exact = {"label": search.label, "state": search.state, "source": search.source}
    items = items_of(project).filter(**{name: value for name, value in exact.items() if value})
    if search.gold:
        # Apart, or SQLite would look for them among all the items in order.
        items = items.filter(pk__in=Item.objects.filter(project=project, is_gold=True))
    elif search.gold is not None:
        items = items.filter(is_gold=False)
    if search.with_experts:
        escalated = Item.objects.filter(project=project, escalated_at__isnull=False)
        items = items.filter(pk__in=escalated)
    elif search.with_experts is not None:
        items = items.filter(escalated_at=None)
    if search.flagged is not None:
        doubted = Exists(standing_findings(project).filter(item=OuterRef("pk")))
        is_flagged = Q(doubted) | Q(proposed__isnull=False)
        items = items.filter(is_flagged if search.flagged else ~is_flagged)
    if search.words:
        items = with_words(items, search.words, [project])
    if search.reviewer:
        own = Review.objects.filter(COUNTED, member=search.reviewer)
        if own[MOST_CANDIDATES:].exists():
            items = items.filter(Exists(own.filter(item=OuterRef("pk"))))
        else:
            items = items.filter(pk__in=own.values("item"))
    if search.agreement:
        items = items.filter(is_split=search.agreement == "split", review_count__gte=2)
    return items


def matching_ids(member: Member, search: Search, most: int) -> list[int]:
    """The first matches' ids, in the order of import, or worst first."""
    items = matching_items(member, search)
    if search.suspicion is None:
        return list(items.order_by("id").values_list("id", flat=True)[:most])
    worst = standing_findings(member.project, at_least=search.suspicion)
    matching = worst.filter(Exists(items.filter(pk=OuterRef("item"))))
    return list(matching.values_list("item", flat=True)[:most])


def reviews_by(members: QuerySet[Member]) -> QuerySet[Review]:
    """These members' reviews, for reading in the order of their ids."""
    reviews = Review.objects.filter(member__in=members)
    if not reviews[MOST_CANDIDATES:].exists():
        return reviews
    # The sum keeps the database from fetching them all by member, to sort them for each page.
    by_member = Review.objects.alias(by=F("member") + 0)
    return by_member.filter(by__among=list(members.values_list("id", flat=True)))


def count_from_counters(project: Project, search: Search) -> int | None:
    """How many match, where the counters can tell."""
    if replace(search, label=None, state="", source="") != Search():
        return None
    return sum(
        count
        for group, count in counters_of(project).groups.items()
        if search.label in (None, group.label)
        and search.state in ("", group.state)
        and search.source in ("", group.source)
    )


def glimpse_of(fields: list[Field], data: str) -> tuple[str, str]:
    """An item's first image, if any, and the start of its other values."""
    values = decode_data(data)
    readable = [
        each
        for each in fields
        if each.kind not in NEVER_SHOWN and values.get(each.name) is not None
    ]
    images = [display(values[each.name]) for each in readable if each.kind == FieldKind.IMAGE]
    texts = [display(values[each.name]) for each in readable if each.kind == FieldKind.TEXT]
    facts = [
        f"{each.name}: {display(values[each.name])}"
        for each in readable[:20]
        if each.kind not in (FieldKind.IMAGE, FieldKind.TEXT)
    ]
    words = " · ".join(text[: EXCERPT_LENGTH + 1] for text in texts or facts)
    excerpt = words if len(words) <= EXCERPT_LENGTH else f"{words[:EXCERPT_LENGTH]}…"
    return images[0] if images else "", excerpt
