from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from labels.actions import classes, projects
from labels.admin.base import TabularInline, ThroughActions, changes_in
from labels.errors import Invalid
from labels.models import Field, LabelClass, Project, Schedule
from labels.queries.overview import gate_status


class ClassForm(forms.ModelForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The project's Classes page renames, and keeps the former name.
        if "name" in self.fields:
            self.fields["name"].disabled = self.instance.pk is not None


class Classes(TabularInline):
    model = LabelClass
    form = ClassForm
    fields = ("name", *classes.CLASS_SETTINGS)
    can_delete = False

    def get_extra(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> int:
        return 0 if obj else 2

    def get_queryset(self, request: HttpRequest) -> QuerySet[LabelClass]:
        return super().get_queryset(request).filter(published=True, merged_into=None)


class Fields(TabularInline):
    model = Field
    fields = ("name", *projects.FIELD_SETTINGS)
    readonly_fields = ("name",)
    can_delete = False
    max_num = 0


@admin.register(Project)
class ProjectAdmin(ThroughActions):
    list_display = ("slug", "name", "flow", "run", "created_at")
    list_filter = ("flow",)
    list_select_related = ("run",)
    search_fields = ("slug", "name")
    fieldsets = [
        (None, {"fields": ["slug", "name", "description", "guidelines", "flow"]}),
        ("Reviewing", {"fields": ["hold_minutes", "show_ids", "blur_images", "gold_share"]}),
        ("Experts", {"fields": ["flag_cap", "check_size"]}),
        ("The adaptive flow", {"fields": ["budget"]}),
        ("The verify flow", {"fields": ["panel_size", "panel_cap", "panel_sample"]}),
        ("The gated flow", {"fields": ["gate", "audit_share", "further_share"]}),
    ]
    actions = ["retrain"]

    def get_readonly_fields(self, request: HttpRequest, obj: Project | None = None) -> list[str]:
        return ["slug", "gate"] if obj else ["gate"]

    def get_inlines(self, request: HttpRequest, obj: Project | None = None) -> list[Any]:
        return [Classes, Fields] if obj else [Classes]

    def gate(self, project: Project) -> str:
        return gate_status(project) or "Only the gated flow has a gate."

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        if change:
            projects.update_project(obj, **changes_in(form))
        else:
            obj.pk = projects.create_project(**form.cleaned_data).pk

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        project = form.instance
        # This stores nothing. It tells the admin's own log what changed.
        formset.save(commit=False)
        changed = [each for each in formset.forms if each.has_changed()]
        if formset.model is Field:
            projects.update_fields(project, {row.instance.name: changes_in(row) for row in changed})
            return
        if len(formset.initial_forms) + len(formset.new_objects) == 1:
            raise Invalid("A project needs at least two classes, such as ok and scam.")
        for row in changed:
            label_class = row.instance
            if label_class.pk is None:
                (label_class,) = classes.add_classes(project, [label_class.name])
            settings = {name: row.cleaned_data[name] for name in classes.CLASS_SETTINGS}
            classes.update_class(label_class, **settings)

    @admin.action(description="Retrain now", permissions=["change"])
    def retrain(self, request: HttpRequest, queryset: QuerySet[Project]) -> None:
        for project in queryset:
            projects.request_retraining(project)
        self.message_user(request, "A worker will retrain them. The result appears under Runs.")


@admin.register(Schedule)
class ScheduleAdmin(ThroughActions):
    list_display = fields = ("project", *projects.SCHEDULE_SETTINGS)
    list_filter = ("enabled",)
    list_select_related = readonly_fields = ("project",)
    search_fields = ("project__slug", "project__name")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Schedule, form: Any, change: bool) -> None:
        projects.update_schedule(obj.project, **changes_in(form))
