"""Whether labels have changed enough to retrain."""

from datetime import datetime

from django.db.models import QuerySet

from labels.models import Decision, Import, Project, Run, Schedule

# A busy project spends at most a fifth of its time retraining, however large it grows.
REST_FACTOR = 4


def last_visible_change(project: Project) -> int:
    """The id of the label change up to which a run that starts now sees them all."""
    changes = _label_changes(project)
    staging = project.imports.filter(state=Import.State.STAGING).first()
    if staging:
        changes = changes.filter(created_at__lt=staging.created_at)
    return changes.order_by("-id").values_list("id", flat=True).first() or 0


def enough_has_changed(schedule: Schedule, now: datetime) -> bool:
    project = schedule.project
    if project.imports.filter(state__in=[Import.State.STAGING, Import.State.APPLYING]).exists():
        return False
    # A failed run counts here, or a fault would retrain without end. The nightly run retries.
    last = project.runs.only("started_at", "finished_at", "last_decision_id", "project").last()
    if last and (
        last.finished_at is None
        or now < last.finished_at + REST_FACTOR * (last.finished_at - last.started_at)
    ):
        return False
    return _changes_since(project, last)[: schedule.after_changes].count() == schedule.after_changes


def anything_has_changed(project: Project) -> bool:
    last = project.runs.filter(state__in=[Run.State.DONE, Run.State.SKIPPED]).last()
    return _changes_since(project, last).exists()


def _changes_since(project: Project, run: Run | None) -> QuerySet[Decision]:
    return _label_changes(project).filter(id__gt=run.last_decision_id if run else 0)


def _label_changes(project: Project) -> QuerySet[Decision]:
    return Decision.objects.filter(project=project, changes_label=True)
