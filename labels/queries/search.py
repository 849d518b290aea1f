"""Finding items by their content, and by how their labels came about."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from labels.formats import decode_data, display, encode_json
from labels.models import Field, Item, Member, Project, Review, Role, Score
from labels.models.reviews import COUNTED, STANDING
from labels.queries.access import items_of, require_role
from labels.queries.flags import standing_findings
from labels.rules.words import NEVER_SHOWN, FieldKind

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


def matching_items(member: Member, search: Search) -> QuerySet[Item]:
    require_role(member, Role.EXPERT)
    project = member.project
    exact = {"label": search.label, "state": search.state, "source": search.source}
    items = items_of(project).filter(**{name: value for name, value in exact.items() if value})
    if search.gold is not None:
        items = items.filter(is_gold=search.gold)
    if search.flagged is not None:
        is_flagged = Q(pk__in=standing_findings(project).order_by().values("item")) | Q(
            proposed__isnull=False
        )
        items = items.filter(is_flagged if search.flagged else ~is_flagged)
    if search.words:
        # The fields are stored as JSON, so the words are spelled as they would be there.
        spelled = encode_json(search.words).decode()[1:-1]
        items = items.filter(Q(external_id__icontains=search.words) | Q(data__icontains=spelled))
    if search.reviewer:
        items = items.filter(
            pk__in=Review.objects.filter(COUNTED, member=search.reviewer).values("item")
        )
    if search.agreement:
        own = Review.objects.filter(STANDING, item=OuterRef("pk"))
        others = Review.objects.filter(STANDING, item=OuterRef("item")).exclude(
            label=OuterRef("label")
        )
        is_split = Exists(own.filter(Exists(others)))
        items = items.filter(
            is_split if search.agreement == "split" else ~is_split, review_count__gte=2
        )
    if search.suspicion is None:
        return items.order_by("id")
    flagged = standing_findings(project).filter(suspicion__gte=search.suspicion).order_by()
    own_score = Score.objects.filter(run=project.run_id or 0, item=OuterRef("pk"))
    items = items.filter(pk__in=flagged.values("item"))
    return items.order_by(Subquery(own_score.values("suspicion")).desc(), "id")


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


def items_by_id(project: Project, item_ids: list[int]) -> dict[int, Item]:
    return items_of(project).in_bulk(item_ids)
