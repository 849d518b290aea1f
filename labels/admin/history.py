"""What happened: reviews, labels, flags, runs and imports. All of it is read-only."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import floatformat
from django.urls import reverse
from django.utils.html import format_html

from labels.admin.base import ReadOnlyAdmin, without_staged
from labels.admin.filters import LabelFilter
from labels.models import Decision, Flag, Import, Item, Member, Project, Review, Run
from labels.queries.items.history import explain
from labels.queries.reports.reviewer_stats import members_named


class ItemHistoryAdmin(ReadOnlyAdmin):
    search_fields = ["=item__external_id"]
    search_help_text = "An item's exact id."
    # Fetched afterwards, since joins would keep the database from reading the newest rows first.
    list_select_related = ()
    related: tuple[str, ...]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).prefetch_related(*self.related)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        if not (words := search_term.strip()):
            return queryset, False
        members = list(members_named(Member.objects.all(), words)) if self.model is Review else []
        items = Item.objects.filter(project__in=list(Project.objects.all()), external_id=words)
        by_member = Q(member__in=members) if members else Q()
        return queryset.filter(by_member | Q(item__in=list(items))), False

    @admin.display(description="item")
    def item_link(self, row: Review | Decision | Flag) -> str:
        address = reverse("admin:labels_item_change", args=[row.item_id])
        return format_html('<a href="{}">{}</a>', address, row.item)


@admin.register(Review)
class ReviewAdmin(ItemHistoryAdmin):
    list_display = ("id", "item_link", "member", "label", "kind", "counts", "created_at")
    list_filter = ("item__project", "kind", LabelFilter, "created_at")
    related = ("item", "member", "label")
    search_help_text = "An item's exact id, or a reviewer's name."
    exclude = ("assignment",)


@admin.register(Decision)
class DecisionAdmin(ItemHistoryAdmin):
    list_display = ("id", "item_link", "label", "previous_label", "source", "why", "created_at")
    list_filter = ("project", "changes_label", LabelFilter, "source", "reason", "created_at")
    related = ("item", "label", "previous_label", "by", "imported_in")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Decision]:
        return without_staged(super().get_queryset(request), "item__batch")

    def why(self, decision: Decision) -> str:
        return explain(decision)


@admin.register(Flag)
class FlagAdmin(ItemHistoryAdmin):
    list_display = ("id", "item_link", "label", "proposed", "rounded", "state", "run")
    list_filter = ("project", "state", LabelFilter)
    related = ("item", "label", "proposed", "run")

    @admin.display(description="suspicion", ordering="suspicion")
    def rounded(self, flag: Flag) -> str:
        return floatformat(flag.suspicion, 3)


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ("id", "project", "state", "why", "started_at", "finished_at", "message")
    list_filter = ("project", "state", "cause")
    search_fields = ("project__slug", "message")
    exclude = ("model",)

    @admin.display(description="cause", ordering="cause")
    def why(self, run: Run) -> str:
        return run.cause_in_words


@admin.register(Import)
class ImportAdmin(ReadOnlyAdmin):
    list_display = ("file_name", "project", "kind", "state", "created_at", "message")
    list_filter = ("project", "kind", "state")
    search_fields = ("file_name",)
    exclude = ("upload",)
