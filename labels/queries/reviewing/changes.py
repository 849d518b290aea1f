"""Whether labels have changed enough to retrain."""

from datetime import datetime, timedelta

from django.db.models import QuerySet

from labels.models import Decision, Import, Project, Run, Schedule
from labels.queries.reviewing.queues import unstarted_items
from labels.rules.gate import WARM_UP_ITEMS
from labels.rules.reasons import Reason

# A busy project spends at most a fifth of its time retraining, however large it grows.
REST_FACTOR = 4
# With fewer labels than this, each run opens the gate markedly further.
YOUNG_PROJECT = 250
# With every item started and no change for this long, fewer changes are worth a run.
QUIET = timedelta(seconds=30)
FEWEST_CHANGES = 20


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
    last = _last_run(project)
    if last and (
        last.finished_at is None
        or now < last.finished_at + REST_FACTOR * (last.finished_at - last.started_at)
    ):
        return False
    needed = schedule.after_changes
    if project.rules.has_gate and (last.figures.get("labeled", 0) if last else 0) < YOUNG_PROJECT:
        needed = min(needed, WARM_UP_ITEMS)
    changes = changes_since(project, last)
    count = changes[:needed].count()
    return count == needed or (count >= FEWEST_CHANGES and _work_has_ended(project, changes, now))


def _work_has_ended(project: Project, changes: QuerySet[Decision], now: datetime) -> bool:
    """Whether reviewing has stopped, so that the last labels should get their run too."""
    latest = changes.order_by("-id").values_list("created_at", flat=True).first()
    is_quiet = latest is not None and now - latest > QUIET
    return is_quiet and not unstarted_items(project).exists()


def reviews_since_last_run(project: Project) -> int:
    """Count the adaptive flow's changes since the last run. Each review is one."""
    return changes_since(project, _last_run(project)).exclude(reason=Reason.BUDGET_SPENT).count()


def anything_has_changed(project: Project) -> bool:
    last = project.runs.filter(state__in=[Run.State.DONE, Run.State.SKIPPED]).last()
    return changes_since(project, last).exists()


def _last_run(project: Project) -> Run | None:
    return project.runs.defer("weights", "parameters").last()


def changes_since(project: Project, run: Run | None) -> QuerySet[Decision]:
    return _label_changes(project).filter(id__gt=run.last_decision_id if run else 0)


def _label_changes(project: Project) -> QuerySet[Decision]:
    return Decision.objects.filter(project=project, changes_label=True)
