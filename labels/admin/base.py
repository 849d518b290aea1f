from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.admin.views.main import PAGE_VAR, ChangeList
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse

from labels.actions.locks import lock_for_edit
from labels.errors import DomainError
from labels.models import Import, Project, User
from labels.queries.access import existing_projects
from labels.queries.reports.overview import MOST_COUNTED
from labels.web.editing import EditForm
from labels.web.parameters import page_in

_REFUSAL = "reviewflow.refusal"


class _CappedPaginator(Paginator):  # type: ignore[type-arg]
    """Counts only up to a cap, since counting millions of rows would slow the page."""

    most = MOST_COUNTED

    @cached_property
    def ids(self) -> list[int]:
        rows: Any = self.object_list
        return list(rows.order_by().values_list("pk", flat=True)[: self.most])

    @cached_property
    def count(self) -> int:
        return len(self.ids)


class _ListOfCounted(ChangeList):
    """Lists the rows that were just counted, so that a rare value is searched for once."""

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
    """Leave out unpublished rows. A join would keep the newest from being read first."""
    for project in Project.objects.filter(imports__state=Import.State.STAGING):
        rows = rows.exclude(**{"project": project, f"{batch}__gt": project.published_batch})
    return rows


class BaseAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Deletes nothing by itself, and shows an action's refusal on the form's page."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def get_paginator(self, request: HttpRequest, *args: Any, **kwargs: Any) -> _CappedPaginator:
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
        except DomainError as refusal:
            # All of it was rolled back. A second pass shows what was typed, with the refusal.
            request.META[_REFUSAL] = f"Nothing was saved. {refusal}"
            return super().changeform_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        if _REFUSAL not in request.META:
            return form

        def clean(self: BaseForm) -> None:
            form.clean(self)
            raise ValidationError(request.META[_REFUSAL])

        return type(form.__name__, (form,), {"clean": clean})


class EditableAdmin(BaseAdmin):
    """An admin for rows that other people may change while the form is open."""

    form = EditForm
    # The way from a row to its project, if it has one.
    project_path: str | None = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        existing = {f"{self.project_path}__in": existing_projects()} if self.project_path else {}
        return super().get_queryset(request).filter(**existing)

    def get_object(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        row = super().get_object(request, *args, **kwargs)
        is_saving = request.method == "POST" and request.path.endswith("/change/")
        return lock_for_edit(row) if row and is_saving else row


class ReadOnlyAdmin(BaseAdmin):
    """An admin for rows that only the product itself adds or changes."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def admin_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def row_action(description: str) -> Callable[[Callable[..., str]], Callable[..., None]]:
    """Make an admin action of a method that changes one row and returns a message.

    A refusal is shown too, and the action goes on with the next of the selected rows.
    """

    def decorate(method: Callable[..., str]) -> Callable[..., None]:
        @admin.action(description=description, permissions=["change"])
        @wraps(method)
        def action(self: BaseAdmin, request: HttpRequest, rows: QuerySet[Any]) -> None:
            for row in rows:
                try:
                    messages.info(request, method(self, row, admin_of(request)))
                except DomainError as refusal:
                    messages.error(request, str(refusal))

        return action

    return decorate
