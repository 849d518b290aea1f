from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from labels.actions.people.inviting import start_project
from labels.actions.projects import classes, projects
from labels.actions.retention.deleting import delete_project
from labels.admin.base import EditableAdmin, ReadOnlyAdmin, admin_of, row_action
from labels.errors import DomainError, Invalid, NotFound
from labels.models import Deletion, Field, LabelClass, Project, Schedule, User
from labels.queries.reports.overview import gate_status, totals_of
from labels.web.editing import EditForm


class ClassRowForm(EditForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The project's Classes page renames, and keeps the former name.
        if "name" in self.fields:
            self.fields["name"].disabled = self.instance.pk is not None


class Classes(admin.TabularInline):  # type: ignore[type-arg]
    model = LabelClass
    form = ClassRowForm
    fields = ("name", *classes.CLASS_SETTINGS)
    can_delete = False

    def get_extra(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> int:
        return 0 if obj else 2

    def get_queryset(self, request: HttpRequest) -> QuerySet[LabelClass]:
        published = super().get_queryset(request).filter(published=True)
        # A form that is sent may still list a class that has been merged since.
        return published if request.method == "POST" else published.filter(merged_into=None)


class Fields(admin.TabularInline):  # type: ignore[type-arg]
    model = Field
    form = EditForm
    fields = ("name", *projects.FIELD_SETTINGS)
    readonly_fields = ("name",)
    can_delete = False
    max_num = 0


@admin.register(Project)
class ProjectAdmin(EditableAdmin):
    list_display = ("slug", "name", "flow", "run", "is_archived", "created_at")
    list_filter = ("flow", "is_archived")
    search_fields = ("slug", "name")
    fieldsets = [
        (None, {"fields": ["slug", "name", "description", "guidelines", "flow"]}),
        ("Reviewing", {"fields": ["hold_minutes", "show_ids", "blur_images", "gold_share"]}),
        ("Experts", {"fields": ["flag_cap", "flag_threshold", "check_size"]}),
        ("The adaptive flow", {"fields": ["budget"]}),
        ("The verify flow", {"fields": ["panel_size", "panel_cap", "panel_sample"]}),
        ("The gated flow", {"fields": ["gate", "audit_share", "further_share"]}),
    ]
    actions = ["retrain", "archive", "unarchive"]
    project_path = "pk"

    def get_readonly_fields(self, request: HttpRequest, obj: Project | None = None) -> list[str]:
        return ["slug", "gate"] if obj else ["gate"]

    def get_inlines(self, request: HttpRequest, obj: Project | None = None) -> list[Any]:
        return [Classes, Fields] if obj else [Classes]

    def gate(self, project: Project) -> str:
        return gate_status(project) or "Only the gated flow has a gate."

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        if change:
            projects.update_project(obj, admin_of(request), **form.changes)
        else:
            obj.pk = start_project(admin_of(request), **form.cleaned_data).pk

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        project, by = form.instance, admin_of(request)
        # This stores nothing. It tells the admin's own log what changed.
        formset.save(commit=False)
        changed = [each for each in formset.forms if each.has_changed()]
        if not changed:
            return
        if formset.model is Field:
            projects.update_fields(project, {row.instance.name: row.changes for row in changed}, by)
            return
        if len(formset.initial_forms) + len(formset.new_objects) == 1:
            raise Invalid("A project needs at least two classes, such as ok and scam.")
        for row in changed:
            label_class = row.instance
            if label_class.pk is None:
                (label_class,) = classes.add_classes(project, [label_class.name], by=by)
            settings = {name: row.cleaned_data[name] for name in classes.CLASS_SETTINGS}
            classes.update_class(label_class, by, **settings)

    @row_action("Retrain now")
    def retrain(self, project: Project, by: User) -> str:
        projects.request_retraining(project)
        return f"A worker will retrain {project}. See Runs for the result."

    @row_action("Archive")
    def archive(self, project: Project, by: User) -> str:
        projects.set_archived(project, True, by)
        return f"The project {project} is archived."

    @row_action("Unarchive")
    def unarchive(self, project: Project, by: User) -> str:
        projects.set_archived(project, False, by)
        return f"The project {project} is unarchived."

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Allow deleting only one project at a time, each with its confirmation."""
        return obj is not None and request.user.has_perm("labels.delete_project")

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        """Delete by the action. Django's own view would load and delete every row at once."""
        project = self.get_object(request, object_id)
        if project is None:
            raise NotFound("There is no such project. It may have been deleted.")
        if not self.has_delete_permission(request, project):
            raise PermissionDenied
        if request.method == "POST":
            try:
                confirmation = request.POST.get("confirmation", "")
                delete_project(project, admin_of(request), confirmation=confirmation)
                self.message_user(request, f"The project {project} is deleted.")
                return redirect("admin:labels_project_changelist")
            except DomainError as refusal:
                messages.error(request, str(refusal))
        context = {
            **self.admin_site.each_context(request),
            "title": f"Delete {project.name}",
            "project": project,
            "items": totals_of(project).items,
        }
        return render(request, "admin/labels/project/delete.html", context)


@admin.register(Deletion)
class DeletionAdmin(ReadOnlyAdmin):
    list_display = fields = ("slug", "name", "items", "by", "created_at", "is_finished")
    search_fields = ("slug", "name")

    @admin.display(description="all removed", boolean=True)
    def is_finished(self, deletion: Deletion) -> bool:
        return deletion.project_id is None


@admin.register(Schedule)
class ScheduleAdmin(EditableAdmin):
    list_display = fields = ("project", *projects.SCHEDULE_SETTINGS)
    list_filter = ("enabled",)
    readonly_fields = ("project",)
    search_fields = ("project__slug", "project__name")
    project_path = "project"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Schedule, form: Any, change: bool) -> None:
        projects.update_schedule(obj.project, admin_of(request), **form.changes)
