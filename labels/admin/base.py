from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.contrib.admin.views.main import PAGE_VAR, ChangeList
from django.core import paginator
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse

from labels.errors import Refused
from labels.models import Import, Project
from labels.queries.overview import MOST_COUNTED
from labels.web.parameters import page_in

_REFUSAL = "reviewflow.refusal"

# These are generic only in the type stubs.
if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
    TabularInline = admin.TabularInline[Any, Any]
    Paginator = paginator.Paginator[Any]
else:
    ModelAdmin = admin.ModelAdmin
    TabularInline = admin.TabularInline
    Paginator = paginator.Paginator


class _CappedPaginator(Paginator):
    """Counting millions of rows would take longer than all the rest of the page."""

    most = MOST_COUNTED

    @cached_property
    def ids(self) -> list[int]:
        rows: Any = self.object_list
        return list(rows.order_by().values_list("pk", flat=True)[: self.most])

    @cached_property
    def count(self) -> int:
        return len(self.ids)


class _ListOfCounted(ChangeList):
    """To count a rare value, the database has read every row. Once is enough."""

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        pages = self.paginator
        assert isinstance(pages, _CappedPaginator)
        if not self.multi_page:
            self.result_list = self.queryset.filter(pk__in=pages.ids)
        if self.result_count == pages.most:
            # This hides the search bar's count, which would pass for the total.
            self.full_result_count = self.result_count


def without_staged(rows: QuerySet[Any], batch: str) -> QuerySet[Any]:
    """With no join, which would keep the database from reading the newest rows first."""
    for project in Project.objects.filter(imports__state=Import.State.STAGING):
        rows = rows.exclude(**{"project": project, f"{batch}__gt": project.published_batch})
    return rows


class ThroughActions(ModelAdmin):
    """Never deletes, and shows an action's refusal on the form's page."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def get_paginator(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Paginator:
        pages = _CappedPaginator(*args, **kwargs)
        # It counts on from the page that is shown, so every row can be reached.
        pages.most += (page_in(request.GET, PAGE_VAR) - 1) * pages.per_page
        return pages

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return _ListOfCounted

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Refused as refusal:
            # All of it was rolled back. A second pass shows what was typed, with the refusal.
            request.META[_REFUSAL] = f"Nothing was saved. {refusal}"
            return super().changeform_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        if _REFUSAL not in request.META:
            return form

        def clean(_: BaseForm) -> None:
            raise ValidationError(request.META[_REFUSAL])

        return type(form.__name__, (form,), {"clean": clean})


class Record(ThroughActions):
    """Rows that only the product itself adds or changes."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def changes_in(form: BaseForm) -> dict[str, Any]:
    return {name: form.cleaned_data[name] for name in form.changed_data}
