from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.html import format_html_join
from django.utils.text import Truncator

from labels.actions.reviewing.answering import set_label
from labels.admin.base import BaseAdmin, without_staged
from labels.admin.filters import LabelFilter
from labels.errors import Forbidden
from labels.formats import decode_data, display
from labels.formats.images import pictures
from labels.models import Item, Project
from labels.models.people import EXPERT_ROLES
from labels.queries.items.history import history_of
from labels.queries.items.text_search import with_words
from labels.queries.reviewing.queues import active_members


class ItemForm(forms.ModelForm):  # type: ignore[type-arg]
    ruling = forms.ChoiceField(
        label="Settle as expert",
        required=False,
        help_text="Your answer becomes the label, and the history keeps the earlier one.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = [each.name for each in self.instance.project.classes]
        ruling: Any = self.fields["ruling"]
        ruling.choices = [("", "leave as it is"), *zip(names, names, strict=True)]


@admin.register(Item)
class ItemAdmin(BaseAdmin):
    list_display = ("external_id", "project", "excerpt", "state", "label", "source", "review_count")
    list_filter = ("project", "state", LabelFilter, "source")
    list_select_related = ()
    search_fields = ("external_id", "data")
    search_help_text = "An item's id, or words in its fields."
    form = ItemForm
    readonly_fields = (
        *("project", "external_id", "content", "state", "label", "source"),
        *("given", "review_count", "history"),
    )
    fields = (*readonly_fields, "ruling")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Item]:
        items = super().get_queryset(request).prefetch_related("project", "label")
        return without_staged(items, "batch")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Item], search_term: str
    ) -> tuple[QuerySet[Item], bool]:
        if words := search_term.strip():
            queryset = with_words(queryset, words, list(Project.objects.all()))
        return queryset, False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def excerpt(self, item: Item) -> str:
        values = map(_readable, decode_data(item.data).values())
        return Truncator(" · ".join(sorted(values, key=len, reverse=True))[:200]).chars(70)

    def content(self, item: Item) -> str:
        pairs = ((name, _readable(value)) for name, value in decode_data(item.data).items())
        return format_html_join("", "<p><b>{}</b>: {}</p>", pairs)

    def history(self, item: Item) -> str:
        return render_to_string("items/item.html#history", {"history": history_of(item)})

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        """Go to the item's page, whose history has more than what was done in the admin."""
        return redirect("admin:labels_item_change", object_id)

    def save_model(self, request: HttpRequest, obj: Item, form: Any, change: bool) -> None:
        if not form.cleaned_data["ruling"]:
            return
        experts = active_members(obj.project).filter(role__in=EXPERT_ROLES)
        expert = experts.filter(user=request.user.pk).first()
        if expert is None:
            raise Forbidden("Only a project's experts and leads set labels. Add your membership.")
        set_label(expert, obj, form.cleaned_data["ruling"])


def _readable(value: object) -> str:
    text = display(value)
    return "(image)" if text.startswith(pictures.VALUE_STARTS) else text
