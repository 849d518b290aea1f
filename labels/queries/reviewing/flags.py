from django.db.models import OuterRef, QuerySet, Subquery, Value

from labels.models import Item, Project, Score
from labels.rules.enums import SETTLED_SOURCES, State


def standing_findings(project: Project, at_least: float = 0) -> QuerySet[Score]:
    """What the run in force found suspicious and still applies, worst first, with no cap."""
    final = Item.objects.filter(
        pk=OuterRef("item"),
        label=OuterRef("doubted"),
        state=State.FINAL,
        is_gold=False,
        is_erased=False,
    )
    # PostgreSQL would answer a join by reading every item, and a comparison, which it expects to
    # fail, by sorting every finding. Of a bare truth value it expects half, and reads in order.
    stands = Subquery(final.exclude(source__in=SETTLED_SOURCES).values_list(Value(True)))
    findings = Score.objects.filter(stands, run=project.run_id or 0, suspicion__gte=at_least)
    for source, target in project.merged_since_run.items():
        findings = findings.exclude(doubted=target, proposed=source)
    return findings.order_by("-suspicion", "item_id")
