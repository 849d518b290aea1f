"""Sending Standard Webhooks. A worker that is killed before it notes a reply sends again."""

import http.client
import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from hashlib import blake2b
from itertools import repeat

import standardwebhooks
from django.utils import timezone

from labels.actions import outbound
from labels.actions.announcing import PLACED_AT_ONCE, place_announcements
from labels.actions.leases import Lease, describe
from labels.actions.locks import lock_project
from labels.errors import Invalid
from labels.formats import encode_json
from labels.models import Delivery, Project, Webhook
from labels.models.bulk import delete_rows, insert_rows, update_all
from labels.queries.feed import payloads_of, placed_after
from labels.queries.webhooks import due_deliveries, ready_webhooks
from labels.rules.announcements import rest_after, retry_delay

SENDERS = 8
ROUND = 64
# After this long the worker's thread is free for others, and the sweep starts the job again.
TURN_SECONDS = 30
DELIVERED_ARE_KEPT = timedelta(days=30)


def deliver(lease: Lease) -> None:
    ends, is_busy = time.monotonic() + TURN_SECONDS, True
    while is_busy and time.monotonic() < ends:
        is_busy = place_announcements(Project.objects.get(pk=lease.project_id))
        for webhook in ready_webhooks(timezone.now()).filter(project=lease.project_id):
            is_busy |= _add_deliveries(lease, webhook)
            is_busy |= _send_round(lease, webhook)
    _forget_old_deliveries(lease)


def _add_deliveries(lease: Lease, webhook: Webhook) -> bool:
    newer = placed_after(webhook.project, webhook.cursor)[:PLACED_AT_ONCE]
    rows = list(newer.values_list("position", "id", "topic", "created_at"))
    if not rows:
        return False
    constant = (webhook.pk, Delivery.State.WAITING.value, 0, timezone.now(), "")
    wanted = [
        (key, *constant)
        for _, key, topic, at in rows
        if topic in webhook.topics and at >= webhook.created_at
    ]
    with lease.step():
        lock_project(lease.project_id)
        if Webhook.objects.filter(pk=webhook.pk).update(cursor=rows[-1][0]):
            columns = ("announcement", "webhook", "state", "attempts", "due_at", "result")
            insert_rows(Delivery, columns, wanted)
    return True


def _send_round(lease: Lease, webhook: Webhook) -> bool:
    due = due_deliveries(webhook, timezone.now()).select_related("announcement")
    # One for each item, so that a sound receiver gets an item's changes in order.
    firsts: dict[int | None, Delivery] = {}
    for delivery in due[: SENDERS if webhook.failed_rounds else ROUND]:
        firsts.setdefault(delivery.announcement.item_id, delivery)
    if not firsts:
        return False
    deliveries = list(firsts.values())
    payloads = payloads_of(webhook.project, [each.announcement for each in deliveries])
    with ThreadPoolExecutor(SENDERS) as senders:
        list(senders.map(_send, repeat(webhook), deliveries[:SENDERS], payloads))
        is_up = any(each.state == Delivery.State.DELIVERED for each in deliveries)
        if is_up:
            list(senders.map(_send, repeat(webhook), deliveries[SENDERS:], payloads[SENDERS:]))
    failed_rounds = 0 if is_up else webhook.failed_rounds + 1
    with lease.step():
        lock_project(lease.project_id)
        sent = deliveries if is_up else deliveries[:SENDERS]
        update_all(sent, ["state", "attempts", "due_at", "tried_at", "result"])
        Webhook.objects.filter(pk=webhook.pk).update(
            failed_rounds=failed_rounds,
            rests_until=None if is_up else timezone.now() + rest_after(failed_rounds),
        )
    return is_up


def _send(webhook: Webhook, delivery: Delivery, payload: dict[str, object]) -> None:
    body, now = encode_json(payload), timezone.now()
    # The same for each attempt, and for no other message of any installation.
    own = f"{webhook.secret} {delivery.announcement_id} {payload['timestamp']}".encode()
    message_id = f"msg_{blake2b(own, digest_size=16).hexdigest()}"
    headers = {
        "content-type": "application/json",
        "user-agent": "reviewflow",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(webhook.secret).sign(
            message_id, now, body.decode()
        ),
    }
    try:
        status = outbound.post(webhook.url, body, headers)
        result = f"The receiver answered {status}."
    except Invalid as refusal:
        status, result = 0, str(refusal)
    except OSError as error:
        status, result = 0, describe(error)
    except http.client.HTTPException:
        status, result = 0, "The receiver's answer was not HTTP."
    delivery.attempts += 1
    delivery.tried_at, delivery.result, delivery.due_at = now, result[:200], None
    if 200 <= status < 300:
        delivery.state = Delivery.State.DELIVERED
    elif delay := retry_delay(delivery.attempts):
        delivery.due_at = timezone.now() + delay * random.uniform(1, 1.2)
    else:
        delivery.state = Delivery.State.FAILED


def _forget_old_deliveries(lease: Lease) -> None:
    cutoff = timezone.now() - DELIVERED_ARE_KEPT
    for webhook in Webhook.objects.filter(project=lease.project_id):
        delivered = webhook.deliveries.filter(state=Delivery.State.DELIVERED).order_by("id")
        oldest = delivered.values_list("id", "tried_at")[:PLACED_AT_ONCE]
        if ids := [key for key, at in oldest if at and at < cutoff]:
            with lease.step():
                delete_rows(Delivery, "id", ids)
