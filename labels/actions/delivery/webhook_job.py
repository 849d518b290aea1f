"""One webhook's job. A worker that is killed before it notes a reply sends again."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from labels.actions.audit_log import log_action
from labels.actions.delivery.outbox import PLACED_AT_ONCE, place_events
from labels.actions.delivery.webhook_sending import Attempt, send
from labels.actions.jobs.leases import Lease
from labels.actions.locks import lock_project
from labels.db.bulk import delete_rows, insert_rows, update_all
from labels.models import AuditLogEntry, Delivery, Webhook
from labels.queries.delivery.feed import payloads_of, placed_after
from labels.queries.delivery.webhooks import due_deliveries, ready_webhooks, topics_of
from labels.rules.events import rest_after

SENDERS = 8
ROUND = 64
# A round starts no more requests after this long, so that a pause or a new address soon counts.
ROUND_SECONDS = 5
DELIVERED_ARE_KEPT = timedelta(days=30)
# Any number of webhooks may wait for their receivers, but only a few hold a connection.
_connections = threading.Semaphore(4)

type Message = tuple[Delivery, dict[str, object]]


def deliver(lease: Lease) -> None:
    is_busy = True
    while is_busy:
        with _database():
            webhook = ready_webhooks(timezone.now()).filter(pk=lease.subject).first()
            if webhook is None:
                return
            is_busy = bool(place_events(webhook.project))
            is_busy |= _add_deliveries(lease, webhook)
            messages = _due_messages(webhook)
            _forget_old_deliveries(lease, webhook)
        if messages:
            attempts = _send_round(webhook, messages)
            with _database(), lease.step():
                _store_round(webhook, attempts)
            is_busy = True


@contextmanager
def _database() -> Iterator[None]:
    with _connections:
        try:
            yield
        finally:
            connection.close()


def _add_deliveries(lease: Lease, webhook: Webhook) -> bool:
    newer = placed_after(webhook.project, webhook.cursor)[:PLACED_AT_ONCE]
    rows = list(newer.values_list("position", "id", "topic"))
    if not rows:
        return False
    constant = (webhook.pk, Delivery.State.WAITING.value, 0, timezone.now(), "")
    topics = topics_of(webhook)
    wanted = [(key, *constant) for _, key, topic in rows if topic in topics]
    with lease.step():
        lock_project(lease.project_id)
        if Webhook.objects.filter(pk=webhook.pk).update(cursor=rows[-1][0]):
            columns = ("announcement", "webhook", "state", "attempts", "due_at", "result")
            insert_rows(Delivery, columns, wanted)
    return True


def _due_messages(webhook: Webhook) -> list[Message]:
    due = due_deliveries(webhook, timezone.now()).select_related("announcement")
    # One for each item, so that a sound receiver gets an item's changes in order.
    firsts: dict[int | str, Delivery] = {}
    for delivery in due[: SENDERS if webhook.failed_rounds else ROUND]:
        event = delivery.announcement
        firsts.setdefault(event.item_id or event.lost_item, delivery)
    if not firsts:
        return []
    payloads = payloads_of(webhook.project, [each.announcement for each in firsts.values()])
    return list(zip(firsts.values(), payloads, strict=True))


def _send_round(webhook: Webhook, messages: list[Message]) -> list[Attempt]:
    """Send a few events, and the rest only if the receiver took any of those."""
    attempts: list[Attempt] = []
    ends = time.monotonic() + ROUND_SECONDS

    def attempt(message: Message) -> None:
        if time.monotonic() < ends and not any(each.asks_to_stop for each in attempts):
            attempts.append(send(webhook, *message))

    with ThreadPoolExecutor(SENDERS) as senders:
        list(senders.map(attempt, messages[:SENDERS]))
        if any(each.has_arrived for each in attempts):
            list(senders.map(attempt, messages[SENDERS:]))
    return attempts


def _store_round(webhook: Webhook, attempts: list[Attempt]) -> None:
    lock_project(webhook.project_id)
    sent = [each.delivery for each in attempts]
    update_all(sent, ["state", "attempts", "due_at", "tried_at", "result"])
    # What the old address answered says nothing of a new one.
    same = Webhook.objects.filter(pk=webhook.pk, url=webhook.url)
    if any(each.is_gone for each in attempts):
        if same.update(is_active=False, is_gone=True):
            text = f"Paused the webhook to {webhook.host}, whose receiver answered 410 Gone."
            log_action(webhook.project, AuditLogEntry.Topic.SETTINGS, text, None)
        return
    is_up = any(each.has_arrived for each in attempts)
    failed_rounds = 0 if is_up else webhook.failed_rounds + 1
    rests_until = None
    if not is_up or any(each.asks_to_stop for each in attempts):
        waits = [rest_after(failed_rounds), *(each.asked_wait for each in attempts)]
        rests_until = timezone.now() + max(waits)
    same.update(failed_rounds=failed_rounds, rests_until=rests_until)


def _forget_old_deliveries(lease: Lease, webhook: Webhook) -> None:
    cutoff = timezone.now() - DELIVERED_ARE_KEPT
    delivered = webhook.deliveries.filter(state=Delivery.State.DELIVERED).order_by("id")
    oldest = delivered.values_list("id", "tried_at")[: 4 * ROUND]
    if ids := [key for key, at in oldest if at and at < cutoff]:
        with lease.step():
            delete_rows(Delivery, "id", ids)
