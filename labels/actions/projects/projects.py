"""Creating and archiving a project, and changing its settings, fields and schedule."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.utils import timezone

from labels.actions.audit_log import Author, log_action, save_guidelines, setting_text
from labels.actions.jobs.dispatch import (
    follow_up_of,
    request_a_newer_run,
    request_job,
    request_job_by_size,
)
from labels.actions.locks import lock_project, lock_unarchived
from labels.actions.projects.classes import add_classes
from labels.actions.reviewing.budget_credit import withdraw_credit
from labels.actions.reviewing.flagging import refresh_flags
from labels.actions.reviewing.resettling import request_resettling
from labels.actions.validation import change, check
from labels.errors import Conflict, Invalid
from labels.models import AuditLogEntry, Field, Job, Project, Run, Schedule
from labels.models.imports import UNFINISHED
from labels.queries.access import require_unarchived
from labels.queries.reports.overview import totals_of
from labels.rules.budget import check_budget
from labels.rules.enums import NEVER_SHOWN
from labels.rules.flows import Flow
from labels.rules.nightly import next_time_of_day

SETTINGS = (
    *("name", "description", "guidelines", "flow", "audit_share", "further_share"),
    *("budget", "gold_share", "check_size", "flag_cap", "hold_minutes", "show_ids"),
    *("blur_images", "panel_size", "panel_cap", "panel_sample", "flag_threshold"),
)
FIELD_SETTINGS = ("kind", "shown", "used")
SCHEDULE_SETTINGS = ("enabled", "after_changes", "nightly_at", "time_zone")


def create_project(
    slug: str, classes: Sequence[str] = (), flow: str = Flow.TWO_THEN_TIEBREAK, **settings: object
) -> Project:
    """Create a project. With no classes, the first imported labels name them."""
    if len(classes) == 1:
        raise Invalid("A project needs at least two classes, such as ok,scam.")
    with transaction.atomic():
        if Project.objects.filter(slug__iexact=slug).exists():
            raise Conflict(f"There is already a project {slug!r}.")
        project = Project(slug=slug, name=slug or "unnamed", flow=flow)
        check(project)
        project.save()
        change(project, settings, SETTINGS)
        if project.guidelines:
            save_guidelines(project, by=None)
        add_classes(project, classes)
        plan_nightly_run(Schedule.objects.create(project=project))
    return project


def update_project(project: Project, by: Author = None, **changes: object) -> None:
    if isinstance(budget := changes.get("budget"), float):
        check_budget(budget)
    with transaction.atomic():
        if changes.keys() & {"flow", "budget"}:
            withdraw_credit(project.pk)
        locked = lock_unarchived(project.pk)
        changed = change(locked, changes, SETTINGS)
        for name in sorted(changed - {"guidelines"}):
            log_action(locked, AuditLogEntry.Topic.SETTINGS, setting_text(locked, name), by)
        if "guidelines" in changed:
            save_guidelines(locked, by)
            text = f"Saved version {locked.guidelines_version} of the guidelines."
            log_action(locked, AuditLogEntry.Topic.SETTINGS, text, by)
        if changed & {"flag_cap", "flow"}:
            refresh_flags(project.pk)
        if changed & {"flow", "panel_size"}:
            request_resettling(locked)
        # The verify flow flags by a rule of its own, and the gate needs its thresholds.
        if "flow" in changed and locked.rules.has_panel and locked.published_batch:
            request_job(project.pk, Job.Kind.RETRAIN, "flow changed")
        elif "flow" in changed:
            request_a_newer_run(project.pk, "flow changed")
        elif "flag_threshold" in changed:
            request_a_newer_run(project.pk, "threshold changed")
        follow_up = follow_up_of(locked)
        if follow_up and changes.keys() & {"flow", "budget", "panel_cap", "panel_sample"}:
            request_job_by_size(project.pk, follow_up, totals_of(locked).provisional)


def set_archived(project: Project, is_archived: bool, by: Author = None) -> None:
    """Archive or reopen a project. An archived one hands out no work and takes no changes."""
    with transaction.atomic():
        locked = lock_project(project.pk)
        if locked.is_archived == is_archived:
            return
        if locked.imports.filter(UNFINISHED).exists():
            raise Conflict("An import is in progress. Try again when it has ended.")
        change(locked, {"is_archived": is_archived}, ["is_archived"])
        verb = "Archived" if is_archived else "Unarchived"
        log_action(locked, AuditLogEntry.Topic.SETTINGS, f"{verb} the project.", by)


def update_fields(
    project: Project, changes: Mapping[str, Mapping[str, object]], by: Author = None
) -> None:
    """Change the kind, `shown` or `used` of fields, by name."""
    with transaction.atomic():
        locked = lock_unarchived(project.pk)
        fields = {each.name: each for each in Field.objects.filter(project=project)}
        model_is_outdated = False
        for name, settings in changes.items():
            if name not in fields:
                raise Invalid(f"There is no field {name!r}. The fields are: {', '.join(fields)}.")
            field = fields[name]
            if settings.get("kind") in NEVER_SHOWN:
                settings = {"shown": False, **settings}
            changed = change(field, settings, FIELD_SETTINGS)
            for each in sorted(changed):
                text = setting_text(field, each, f"the field {name}")
                log_action(locked, AuditLogEntry.Topic.SETTINGS, text, by)
            model_is_outdated |= "used" in changed or ("kind" in changed and field.used)
        if model_is_outdated:
            request_a_newer_run(project.pk, "fields changed")


def update_schedule(project: Project, by: Author = None, **changes: object) -> None:
    with transaction.atomic():
        require_unarchived(project)
        schedule = Schedule.objects.select_for_update().get(project=project)
        changed = change(schedule, changes, SCHEDULE_SETTINGS)
        for name in sorted(changed):
            log_action(project, AuditLogEntry.Topic.SETTINGS, setting_text(schedule, name), by)
        if changed - {"after_changes"}:
            plan_nightly_run(schedule)


def plan_nightly_run(schedule: Schedule) -> None:
    schedule.nightly_due_at = next_time_of_day(
        schedule.nightly_at, schedule.time_zone, timezone.now()
    )
    schedule.save(update_fields=["nightly_due_at"])


def request_retraining(project: Project) -> Run:
    """Ask for a run, and return it. Asking again before it starts gives the same one."""
    with transaction.atomic():
        lock_unarchived(project.pk)
        run, _ = project.runs.get_or_create(
            state=Run.State.QUEUED, defaults={"cause": "requested", "started_at": timezone.now()}
        )
        request_job(project.pk, Job.Kind.RETRAIN, "requested")
    return run


def request_comparison(run: Run) -> None:
    with transaction.atomic():
        if Run.objects.filter(pk=run.pk, comparison={}).update(comparison={"is_wanted": True}):
            request_job(run.project_id, Job.Kind.COMPARE)
