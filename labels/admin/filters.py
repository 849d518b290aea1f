from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from labels.models import LabelClass


class LabelFilter(admin.SimpleListFilter):
    """Filters by the class's name, which several projects may share."""

    title = "label"
    parameter_name = "class"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        names = LabelClass.objects.filter(published=True).values_list("name", flat=True)
        return [(name, name) for name in names.order_by("name").distinct()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        named = LabelClass.objects.filter(name=self.value())
        return queryset.filter(label__in=list(named)) if self.value() else queryset
