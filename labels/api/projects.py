"""Projects, their settings and where they stand."""

from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from labels.actions.people.inviting import start_project
from labels.actions.projects.projects import (
    SCHEDULE_SETTINGS,
    SETTINGS,
    set_archived,
    update_project,
    update_schedule,
)
from labels.actions.retention import deleting
from labels.api.operations import Call, operation
from labels.api.paging import PageQuery, page_of, serialized_page
from labels.api.serializers import StrictModelSerializer, StrictSerializer
from labels.models import AuditLogEntry, Member, Project, Schedule
from labels.queries.access import memberships_of
from labels.queries.reports.overview import gate_status, pending_jobs, totals_of
from labels.queries.workers import worker_is_running
from labels.rules.enums import MAX_CLASSES, MAX_GUIDELINES


class Membership(StrictModelSerializer):
    slug = serializers.CharField(source="project.slug")
    name = serializers.CharField(source="project.name")
    description = serializers.CharField(source="project.description", allow_blank=True)
    guidelines = serializers.CharField(source="project.guidelines", allow_blank=True)
    archived = serializers.BooleanField(source="project.is_archived")

    class Meta:
        model = Member
        fields = ("slug", "name", "description", "guidelines", "role", "archived")


class Settings(StrictModelSerializer):
    class Meta:
        model = Project
        fields: tuple[str, ...] = SETTINGS
        extra_kwargs = {"guidelines": {"max_length": MAX_GUIDELINES}, "name": {"required": False}}


class NewProject(Settings):
    slug = serializers.SlugField(max_length=64)
    classes = serializers.ListField(
        child=serializers.CharField(max_length=150),
        max_length=MAX_CLASSES,
        required=False,
        help_text="If there are none, the first labels that are imported name them.",
    )

    class Meta(Settings.Meta):
        fields: tuple[str, ...] = ("slug", "classes", *SETTINGS)


class ProjectDetail(NewProject):
    archived = serializers.BooleanField(source="is_archived")

    class Meta(NewProject.Meta):
        fields = (*NewProject.Meta.fields, "run", "created_at", "archived")


class Confirmation(StrictSerializer):
    confirm = serializers.CharField(help_text="The project's slug.")


@extend_schema_field(str)
class _LocalTime(serializers.TimeField):
    """A time of day with no offset, which the schema's own format for times would promise."""


class RetrainingSchedule(StrictModelSerializer):
    nightly_at = _LocalTime(required=False, help_text="Such as 03:00.")
    time_zone = serializers.CharField(required=False, help_text="Such as Europe/Berlin.")

    class Meta:
        model = Schedule
        fields = SCHEDULE_SETTINGS

    def validate_time_zone(self, name: str) -> ZoneInfo:
        if name not in available_timezones():
            raise serializers.ValidationError("There is no such time zone.")
        return ZoneInfo(name)


class Summary(StrictSerializer):
    items = serializers.IntegerField()
    labeled = serializers.IntegerField(help_text="With those that are provisional.")
    provisional = serializers.IntegerField()
    excluded = serializers.IntegerField()
    unstarted = serializers.IntegerField()
    started = serializers.IntegerField()
    for_experts = serializers.IntegerField(
        help_text="The items that wait for an expert, each counted once."
    )
    open_flags = serializers.IntegerField()
    reviews_per_label = serializers.FloatField(allow_null=True)
    by_class = serializers.DictField(child=serializers.IntegerField())
    by_source = serializers.DictField(child=serializers.IntegerField())
    gate = serializers.CharField(allow_null=True)
    jobs = serializers.ListField(child=serializers.CharField())
    worker_is_running = serializers.BooleanField()


class LoggedChange(StrictModelSerializer):
    text = serializers.CharField(source="__str__")
    by = serializers.CharField(source="author", allow_null=True)

    class Meta:
        model = AuditLogEntry
        fields = ("id", "topic", "text", "by", "created_at")


@operation("List your projects", {200: page_of(Membership)}, role=None, query=PageQuery)
def list_projects(call: Call) -> object:
    return serialized_page(call, memberships_of(call.user), Membership, "project")


@operation("Start a project", {201: ProjectDetail}, role=None, body=NewProject)
def create_project(call: Call) -> object:
    """You become its lead. Admins and the leads of other projects may do this."""
    return _detail(start_project(call.user, call.body.pop("name", call.body["slug"]), **call.body))


@operation("Read a project", {200: ProjectDetail})
def get_project(call: Call) -> object:
    return _detail(call.project)


@operation("Change a project's settings", {200: ProjectDetail}, body=Settings)
def change_project(call: Call) -> object:
    update_project(call.project, call.member, **call.body)
    return _detail(call.project)


@operation("Archive a project", {200: ProjectDetail})
def archive_project(call: Call) -> object:
    """It can still be read and exported. Work, imports, runs and changes get a 409."""
    set_archived(call.project, True, call.member)
    return _detail(call.project)


@operation("Unarchive a project", {200: ProjectDetail})
def unarchive_project(call: Call) -> object:
    set_archived(call.project, False, call.member)
    return _detail(call.project)


@operation("Delete a project", {204: None}, query=Confirmation)
def delete_project(call: Call) -> None:
    """It is gone at once, with its items, reviews, labels and files. This cannot be undone."""
    deleting.delete_project(call.project, call.user, confirmation=call.query["confirm"])


@operation("Read when it retrains", {200: RetrainingSchedule})
def get_schedule(call: Call) -> object:
    return RetrainingSchedule(call.project.schedule).data


@operation("Change when it retrains", {200: RetrainingSchedule}, body=RetrainingSchedule)
def change_schedule(call: Call) -> object:
    update_schedule(call.project, call.member, **call.body)
    return RetrainingSchedule(Schedule.objects.get(project=call.project)).data


@operation("See where a project stands", {200: Summary})
def get_summary(call: Call) -> object:
    totals = totals_of(call.project)
    others: dict[str, Any] = {
        "by_class": {name: count for name, count, _ in totals.by_class},
        "by_source": dict(totals.by_source),
        "gate": gate_status(call.project),
        "jobs": pending_jobs(call.project),
        "worker_is_running": worker_is_running(),
    }
    return {
        name: getattr(totals, name) for name in Summary().get_fields() if name not in others
    } | others


@operation("List what was changed", {200: page_of(LoggedChange)}, query=PageQuery)
def list_log(call: Call) -> object:
    return serialized_page(call, call.project.changes.all(), LoggedChange, "by", "admin", "about")


def _detail(project: Project) -> object:
    return ProjectDetail(Project.objects.get(pk=project.pk)).data
