"""The feed of label changes, and the webhooks."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from labels.actions.delivery import webhook_settings
from labels.actions.delivery.outbox import mark_follower, read_feed
from labels.api.operations import Call, operation
from labels.api.paging import PageQuery, next_address, page, page_of
from labels.api.serializers import Count, StrictSerializer
from labels.errors import NotFound
from labels.models import Delivery, Webhook
from labels.queries.delivery.feed import payloads_of
from labels.queries.delivery.webhooks import webhook_of, with_backlog
from labels.rules.events import OPTIONAL_TOPICS

_TOPICS = [each.value for each in OPTIONAL_TOPICS]


class LabelChange(StrictSerializer):
    project = serializers.CharField()
    id = serializers.CharField(help_text="The item's.")
    sequence = serializers.IntegerField(help_text="Rises with each of the item's changes, from 1.")
    label: Any = serializers.CharField(allow_null=True)
    previous_label = serializers.CharField(allow_null=True)
    class_id = serializers.IntegerField(allow_null=True, help_text="It stays if the name changes.")
    previous_class_id = serializers.IntegerField(allow_null=True)
    source: Any = serializers.CharField(allow_null=True)


class EventSerializer(StrictSerializer):
    type = serializers.ChoiceField(_TOPICS)
    timestamp = serializers.DateTimeField()
    data: Any = LabelChange()


class Feed(StrictSerializer):
    results = EventSerializer(many=True)
    cursor = serializers.CharField(help_text="Keep this, and go on from it next time.")
    next = serializers.CharField(allow_null=True, help_text="Null once you have caught up.")


class NewWebhook(StrictSerializer):
    url = serializers.CharField(max_length=2000)
    types = serializers.ListField(
        child=serializers.ChoiceField(_TOPICS), default=_TOPICS, min_length=1
    )


class WebhookChange(StrictSerializer):
    url = serializers.CharField(max_length=2000)
    active = serializers.BooleanField(help_text="While it is false, the events wait.")


class Receiver(WebhookChange):
    id = serializers.IntegerField()
    types = serializers.ListField(child=serializers.ChoiceField(_TOPICS))
    waiting = serializers.IntegerField()
    failed = serializers.IntegerField()


class AddedReceiver(Receiver):
    secret = serializers.CharField(help_text="For checking signatures. It is not shown again.")


class Secret(StrictSerializer):
    secret = serializers.CharField(help_text="It is not shown again.")


class DeliveryQuery(PageQuery):
    state = serializers.ChoiceField(Delivery.State.values, required=False)


class SentEvent(StrictSerializer):
    id = serializers.IntegerField()
    state = serializers.ChoiceField(Delivery.State.values)
    attempts = serializers.IntegerField()
    tried_at = serializers.DateTimeField(allow_null=True)
    due_at = serializers.DateTimeField(allow_null=True)
    result = serializers.CharField(allow_blank=True)
    event = serializers.DictField()


@operation("Follow the label changes", {200: Feed}, query=PageQuery)
def get_feed(call: Call) -> object:
    """Every final label that was set, changed or withdrawn, once, and in order for each item."""
    cursor, limit = int(call.query["cursor"]), call.query["limit"]
    mark_follower(call.member)
    changes = read_feed(call.project, cursor, limit)
    cursor = (changes and changes[-1].position) or cursor
    return {
        "results": payloads_of(call.project, changes),
        "cursor": str(cursor),
        "next": next_address(call, cursor) if len(changes) == limit else None,
    }


@operation("List the webhooks", {200: page_of(Receiver)}, query=PageQuery)
def list_webhooks(call: Call) -> object:
    return page(call, call.project.webhooks.all(), _rendered)


@operation("Add a webhook", {201: AddedReceiver}, body=NewWebhook)
def add_webhook(call: Call) -> object:
    webhook = webhook_settings.add_webhook(call.member, call.body["url"], call.body["types"])
    return {**_one(webhook), "secret": webhook.secret}


@operation("Move, pause or resume a webhook", {200: Receiver}, body=WebhookChange)
def change_webhook(call: Call, webhook_id: int) -> object:
    webhook, body = webhook_of(call.project, webhook_id), call.body
    webhook_settings.update_webhook(
        call.member, webhook, url=body.get("url"), is_active=body.get("active")
    )
    return _one(webhook)


@operation("Replace a webhook's secret", {201: Secret})
def rotate_secret(call: Call, webhook_id: int) -> object:
    """For 24 hours each event is signed with the old secret too."""
    return {
        "secret": webhook_settings.rotate_secret(call.member, webhook_of(call.project, webhook_id))
    }


@operation("Remove a webhook", {204: None})
def remove_webhook(call: Call, webhook_id: int) -> None:
    webhook_settings.remove_webhook(call.member, webhook_of(call.project, webhook_id))


@operation("List a webhook's deliveries", {200: page_of(SentEvent)}, query=DeliveryQuery)
def list_deliveries(call: Call, webhook_id: int) -> object:
    deliveries = webhook_of(call.project, webhook_id).deliveries.filter(**call.filters)

    def render(rows: QuerySet[Delivery]) -> list[dict[str, object]]:
        shown = list(rows.select_related("announcement"))
        events = payloads_of(call.project, [each.announcement for each in shown])
        names = [name for name in SentEvent().get_fields() if name != "event"]
        return [
            {**{name: getattr(each, name) for name in names}, "event": event}
            for each, event in zip(shown, events, strict=True)
        ]

    return page(call, deliveries, render)


@operation("Send now all that has not arrived", {200: Count})
def retry_deliveries(call: Call, webhook_id: int) -> object:
    return {"count": webhook_settings.retry(call.member, webhook_of(call.project, webhook_id))}


@operation("Send one delivery again", {200: Count})
def retry_delivery(call: Call, webhook_id: int, delivery_id: int) -> object:
    webhook = webhook_of(call.project, webhook_id)
    count = webhook_settings.retry(call.member, webhook, webhook.deliveries.filter(pk=delivery_id))
    if not count:
        raise NotFound(f"The webhook has no delivery {delivery_id}.")
    return {"count": count}


def _one(webhook: Webhook) -> dict[str, object]:
    return _rendered(Webhook.objects.filter(pk=webhook.pk))[0]


def _rendered(rows: QuerySet[Webhook]) -> list[dict[str, object]]:
    return [
        {"id": each.pk, "url": each.url, "types": each.topics, "active": each.is_active, **backlog}
        for each, backlog in with_backlog(rows)
    ]
