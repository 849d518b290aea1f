from django.db.models import OuterRef, QuerySet, Subquery

from labels.models import Item, Project, Score
from labels.rules.words import SETTLED_SOURCES, State


def standing_findings(project: Project) -> QuerySet[Score]:
    """What the run in force found suspicious and still applies, worst first, with no cap."""
    # Not a join, which PostgreSQL would answer by reading every item.
    final = Item.objects.filter(
        pk=OuterRef("item"), state=State.FINAL, is_gold=False, is_erased=False
    )
    unsettled = final.exclude(source__in=SETTLED_SOURCES)
    return Score.objects.filter(
        run=project.run_id or 0,
        suspicion__isnull=False,
        doubted=Subquery(unsettled.values("label")),
    ).order_by("-suspicion", "item_id")
