from django.db.models import F, QuerySet

from labels.models import Project, Score
from labels.rules.words import SETTLED_SOURCES


def standing_findings(project: Project) -> QuerySet[Score]:
    """What the run in force found suspicious and still applies, worst first, with no cap."""
    findings = Score.objects.filter(
        run=project.run_id or 0, suspicion__isnull=False, item__label=F("doubted")
    )
    return findings.exclude(item__source__in=SETTLED_SOURCES).order_by("-suspicion", "item_id")
