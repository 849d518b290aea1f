"""Items, their labels and their reviews."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from rest_framework import serializers

from labels.actions.retention import erasing
from labels.actions.reviewing.answering import set_label
from labels.actions.reviewing.gold import set_gold
from labels.actions.reviewing.referring import MOST_AT_ONCE, ask_for_another_review, send_to_experts
from labels.api.operations import Call, operation
from labels.api.paging import PageQuery, page, page_of
from labels.api.serializers import Count, StrictSerializer, text
from labels.errors import Invalid
from labels.formats import LabelRow, decode_data, in_blocks
from labels.models import Item, Review, Role
from labels.queries.access import item_for, items_named, items_of
from labels.queries.delivery.feed import last_sequence_of
from labels.queries.items.export import as_review_rows, label_rows
from labels.queries.items.history import history_of, label_row_of
from labels.queries.items.search import Search, matching_items, reviews_by
from labels.queries.reports.reviewer_stats import reviewer_named
from labels.queries.reviewing.policy import class_named
from labels.rules.enums import MAX_NOTE_LENGTH, Source, State, Verdict

_SENDERS = {"experts": send_to_experts, "review": ask_for_another_review}


class ItemQuery(PageQuery):
    id = text(required=False)
    q = text(
        required=False, max_length=500, help_text='Words in the id or the values, or "a phrase".'
    )
    label: Any = serializers.CharField(required=False)
    state = serializers.ChoiceField([each.value for each in State], required=False)
    source: Any = serializers.ChoiceField([each.value for each in Source], required=False)
    reviewer = serializers.CharField(required=False, help_text="The name of one who reviewed it.")
    agreement = serializers.ChoiceField(["split", "unanimous"], required=False)
    flagged = serializers.BooleanField(required=False)
    gold = serializers.BooleanField(required=False)
    with_experts = serializers.BooleanField(required=False, help_text="Sent there, or a tie.")


class Label(StrictSerializer):
    id = serializers.CharField()
    label: Any = serializers.CharField(allow_null=True)
    state = serializers.ChoiceField([each.value for each in State])
    source: Any = serializers.ChoiceField([each.value for each in Source], allow_null=True)
    reviews = serializers.IntegerField()
    confidence = serializers.FloatField(allow_null=True)
    flagged = serializers.BooleanField()
    suspicion = serializers.FloatField(allow_null=True)
    given = serializers.CharField(allow_null=True, help_text="The imported label.")
    proposed = serializers.CharField(
        allow_null=True, help_text="The model's, where the label is flagged."
    )
    verdict = serializers.CharField(
        allow_null=True, help_text=f"The panel's: {', '.join(Verdict)}."
    )


class LabeledItem(Label):
    data: Any = serializers.DictField()


class Step(StrictSerializer):
    at = serializers.DateTimeField()
    event = serializers.CharField()
    text = serializers.CharField()
    by = serializers.CharField(allow_null=True)
    label: Any = serializers.CharField(allow_null=True)
    previous_label = serializers.CharField(allow_null=True)
    state = serializers.CharField(allow_null=True)
    source: Any = serializers.CharField(allow_null=True)
    rule = serializers.CharField(allow_null=True)
    run = serializers.IntegerField(allow_null=True)
    score = serializers.FloatField(allow_null=True)
    threshold = serializers.FloatField(allow_null=True)


class ItemDetail(LabeledItem):
    gold = serializers.BooleanField()
    erased = serializers.BooleanField()
    sequence = serializers.IntegerField(help_text="That of its last change in the feed, or 0.")
    history = Step(many=True)


class Ruling(StrictSerializer):
    label: Any = serializers.CharField()
    note = serializers.CharField(allow_blank=True, max_length=MAX_NOTE_LENGTH)
    gold = serializers.BooleanField()


class Ids(StrictSerializer):
    ids = serializers.ListField(child=text(), max_length=MOST_AT_ONCE)


class Referral(Ids):
    to = serializers.ChoiceField(list(_SENDERS))


class ReviewQuery(PageQuery):
    item_id = text(required=False)
    reviewer = serializers.CharField(required=False)
    label: Any = serializers.CharField(required=False)
    kind = serializers.ChoiceField(Review.Kind.values, required=False)


class GivenReview(StrictSerializer):
    item_id = serializers.CharField()
    reviewer = serializers.CharField()
    label: Any = serializers.CharField(allow_null=True)
    kind = serializers.ChoiceField(Review.Kind.values)
    counts = serializers.BooleanField()
    at = serializers.DateTimeField()
    voided_at = serializers.DateTimeField(allow_null=True)
    choice = serializers.CharField(allow_null=True, help_text="A panel member's vote.")
    note = serializers.CharField(allow_null=True)


@operation("List items", {200: page_of(LabeledItem)}, role=Role.EXPERT, query=ItemQuery)
def list_items(call: Call) -> object:
    """In the order of import. A page of large items ends before the limit."""

    def render(items: QuerySet[Item]) -> list[dict[str, object]]:
        rows: Iterable[LabelRow] = next(in_blocks(label_rows(call.project, items)), [])
        return [row._asdict() | {"data": decode_data(row.data)} for row in rows]

    return page(call, _matching(call), render)


@operation("List labels", {200: page_of(Label)}, role=Role.EXPERT, query=ItemQuery)
def list_labels(call: Call) -> object:
    """The items without their fields."""

    def render(items: QuerySet[Item]) -> list[dict[str, object]]:
        rows = label_rows(call.project, items, with_fields=False)
        return [dict(zip(row._fields[:-1], row, strict=False)) for row in rows]

    return page(call, _matching(call), render)


@operation("Read an item, with its history", {200: ItemDetail}, role=Role.EXPERT)
def get_item(call: Call, item_id: str) -> object:
    return _detail(call, item_id)


@operation(
    "Set a label as an expert, or make it gold", {200: ItemDetail}, role=Role.EXPERT, body=Ruling
)
def rule_on_item(call: Call, item_id: str) -> object:
    """It closes the item's flag, and stands until an expert changes it."""
    item, body = item_for(call.member, item_id), call.body
    if "note" in body and "label" not in body:
        raise Invalid("A note goes with a label.")
    with transaction.atomic():
        if "label" in body:
            set_label(call.member, item, body["label"], body.get("note", ""))
        if "gold" in body:
            set_gold(call.member, item, body["gold"])
    return _detail(call, item_id)


@operation("Send items to the experts, or for another review", {200: Count}, body=Referral)
def refer_items(call: Call) -> object:
    """The count leaves out those that are there already, or that no review can change."""
    items = items_named(call.project, call.body["ids"])
    return {"count": _SENDERS[call.body["to"]](call.member, items)}


@operation("Erase an item", {204: None})
def erase_item(call: Call, item_id: str) -> None:
    """Its fields, images and notes go for good. Its id, its reviews and a final label stay."""
    item = item_for(call.member, item_id)
    erasing.erase_items(call.project, Item.objects.filter(pk=item.pk), call.member)


@operation("Erase many items", {200: Count}, body=Ids)
def erase_items(call: Call) -> object:
    items = items_named(call.project, call.body["ids"])
    return {"count": erasing.erase_items(call.project, items, call.member)}


@operation("List reviews", {200: page_of(GivenReview)}, query=ReviewQuery)
def list_reviews(call: Call) -> object:
    project, query = call.project, call.query
    members = project.members.all()
    if "reviewer" in query:
        members = members.filter(pk=reviewer_named(project, query["reviewer"]).pk)
    reviews = reviews_by(members)
    if "item_id" in query:
        reviews = reviews.filter(item__in=items_of(project).filter(external_id=query["item_id"]))
    if "label" in query:
        reviews = reviews.filter(label=class_named(project, query["label"]))
    if "kind" in query:
        reviews = reviews.filter(kind=query["kind"])
    return page(
        call, reviews, lambda rows: [row._asdict() for row in as_review_rows(project, rows)]
    )


def _matching(call: Call) -> QuerySet[Item]:
    filters = call.filters
    item_id, words = filters.pop("id", None), filters.pop("q", "")
    if "label" in filters:
        filters["label"] = class_named(call.project, filters["label"]).pk
    if "reviewer" in filters:
        filters["reviewer"] = reviewer_named(call.project, filters["reviewer"]).pk
    items = matching_items(call.member, Search(words, **filters))
    return items.filter(external_id=item_id) if item_id else items


def _detail(call: Call, item_id: str) -> dict[str, object]:
    item = item_for(call.member, item_id)
    row = label_row_of(call.project, item)
    return row._asdict() | {
        "data": decode_data(row.data),
        "gold": item.is_gold,
        "erased": item.is_erased,
        "sequence": last_sequence_of(item),
        "history": history_of(item),
    }
