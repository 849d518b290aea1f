"""Creating a project, and changing its settings, classes, fields and schedule."""

import json
from collections.abc import Mapping, Sequence

from django.db import transaction
from django_celery_beat.models import CrontabSchedule, PeriodicTask

from labels.actions.flagging import refresh_flags
from labels.actions.jobs import QUICK_QUEUE, request_job, request_job_now
from labels.actions.locks import lock_project
from labels.actions.purse import withdraw_credit
from labels.actions.resettling import request_resettling
from labels.actions.validation import change, check
from labels.errors import Conflict, Invalid
from labels.models import Field, Job, LabelClass, Project, Schedule
from labels.rules.budget import check_budget
from labels.rules.flows import Flow
from labels.rules.words import MAX_CLASSES, NEVER_SHOWN, name_key

SETTINGS = (
    *("name", "description", "guidelines", "flow", "audit_share", "further_share"),
    *("budget", "gold_share", "check_size", "flag_cap", "hold_minutes", "show_ids"),
)
CLASS_SETTINGS = ("second_review", "precision")
FIELD_SETTINGS = ("kind", "shown", "used")
SCHEDULE_SETTINGS = ("enabled", "after_changes", "nightly_at", "time_zone")


def create_project(
    slug: str, classes: Sequence[str] = (), flow: str = Flow.TWO_THEN_TIEBREAK, **settings: object
) -> Project:
    """With no classes, the first labels that are imported name them."""
    if len(classes) == 1:
        raise Invalid("A project needs at least two classes, such as ok,scam.")
    with transaction.atomic():
        if Project.objects.filter(slug__iexact=slug).exists():
            raise Conflict(f"There is already a project {slug!r}.")
        project = Project(slug=slug, name=slug or "unnamed", flow=flow)
        check(project)
        project.save()
        change(project, settings, SETTINGS)
        add_classes(project, classes)
        _sync_nightly_task(Schedule.objects.create(project=project))
    return project


def update_project(project: Project, **changes: object) -> None:
    if isinstance(budget := changes.get("budget"), float):
        check_budget(budget)
    with transaction.atomic():
        if changes.keys() & {"flow", "budget"}:
            withdraw_credit(project.pk)
        locked = lock_project(project.pk)
        changed = change(locked, changes, SETTINGS)
        if "flag_cap" in changed:
            refresh_flags(project.pk)
        if "flow" in changed:
            request_resettling(project.pk)
        if locked.flow == Flow.ADAPTIVE and changes.keys() & {"flow", "budget"}:
            request_job_now(project.pk, Job.Kind.SPEND)


def add_classes(
    project: Project, names: Sequence[str], *, published: bool = True
) -> list[LabelClass]:
    with transaction.atomic():
        lock_project(project.pk)
        existing = LabelClass.objects.filter(project=project).values_list("name", flat=True)
        taken = set(map(name_key, existing))
        if len(taken) + len(names) > MAX_CLASSES:
            raise Invalid(f"A project can have at most {MAX_CLASSES:,} classes.")
        added = []
        for name in names:
            if not name.strip():
                raise Invalid("A class needs a name.")
            if name_key(name) in taken:
                raise Invalid(f"There are two classes {name!r}. Letter case does not count.")
            taken.add(name_key(name))
            label_class = LabelClass(project=project, name=name.strip(), published=published)
            check(label_class)
            label_class.save()
            added.append(label_class)
    return added


def update_class(label_class: LabelClass, **changes: object) -> None:
    """Applies to first answers from now on. A new precision needs a run to set its threshold."""
    with transaction.atomic():
        project = lock_project(label_class.project_id)
        current = LabelClass.objects.get(pk=label_class.pk)
        bar = current.bar
        change(current, changes, CLASS_SETTINGS)
        if current.bar != bar and project.run_id and project.flow == Flow.GATED:
            request_job(project.pk, Job.Kind.RETRAIN, "gate changed")


def update_fields(project: Project, changes: Mapping[str, Mapping[str, object]]) -> None:
    """Change the kind, `shown` or `used` of fields, by name."""
    with transaction.atomic():
        locked = lock_project(project.pk)
        fields = {each.name: each for each in Field.objects.filter(project=project)}
        model_is_outdated = False
        for name, settings in changes.items():
            if name not in fields:
                raise Invalid(f"There is no field {name!r}. The fields are: {', '.join(fields)}.")
            field = fields[name]
            if settings.get("kind") in NEVER_SHOWN:
                settings = {"shown": False, **settings}
            changed = change(field, settings, FIELD_SETTINGS)
            model_is_outdated |= "used" in changed or ("kind" in changed and field.used)
        if model_is_outdated and locked.run_id:
            request_job(project.pk, Job.Kind.RETRAIN, "fields changed")


def update_schedule(project: Project, **changes: object) -> None:
    with transaction.atomic():
        schedule = Schedule.objects.select_for_update().get(project=project)
        if change(schedule, changes, SCHEDULE_SETTINGS):
            _sync_nightly_task(schedule)


def request_retraining(project: Project) -> None:
    request_job(project.pk, Job.Kind.RETRAIN, "requested")


def _sync_nightly_task(schedule: Schedule) -> None:
    when = {
        "minute": str(schedule.nightly_at.minute),
        "hour": str(schedule.nightly_at.hour),
        "timezone": schedule.time_zone,
    }
    every_day = {"day_of_week": "*", "day_of_month": "*", "month_of_year": "*"}
    crontab = CrontabSchedule.objects.filter(**when, **every_day).first()
    PeriodicTask.objects.update_or_create(
        name=f"retrain {schedule.project.slug} nightly",
        defaults={
            "task": "labels.retrain_nightly",
            "args": json.dumps([schedule.project_id]),
            "queue": QUICK_QUEUE,
            "crontab": crontab or CrontabSchedule.objects.create(**when),
            "enabled": schedule.enabled,
        },
    )
