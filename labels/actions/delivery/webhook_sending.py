"""One attempt to send one event, as Standard Webhooks says."""

import http.client
import random
from datetime import datetime, timedelta
from hashlib import blake2b
from http import HTTPStatus
from typing import NamedTuple

import standardwebhooks
from django.utils import timezone

from labels.actions.delivery import outbound
from labels.actions.jobs.leases import describe
from labels.errors import Invalid
from labels.formats import encode_json
from labels.models import Delivery, Webhook
from labels.rules.events import retry_delay, wait_asked_by

_OVERLOADED = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.BAD_GATEWAY, HTTPStatus.GATEWAY_TIMEOUT)


class Attempt(NamedTuple):
    delivery: Delivery
    status: int
    asked_wait: timedelta

    @property
    def has_arrived(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_gone(self) -> bool:
        return self.status == HTTPStatus.GONE

    @property
    def asks_to_stop(self) -> bool:
        return self.is_gone or self.status in _OVERLOADED or bool(self.asked_wait)


def send(webhook: Webhook, delivery: Delivery, payload: dict[str, object]) -> Attempt:
    """Send the event, and note the result on the delivery, which the caller stores."""
    body, now = encode_json(payload), timezone.now()
    # The same for each attempt, and for no other message of any installation.
    own = f"{webhook.salt} {delivery.announcement_id} {payload['timestamp']}".encode()
    headers = _headers(webhook, f"msg_{blake2b(own, digest_size=16).hexdigest()}", body, now)
    reply, result = _post(webhook.url, body, headers)
    attempt = Attempt(delivery, reply.status, timedelta())
    delivery.attempts += 1
    delivery.tried_at, delivery.result, delivery.due_at = now, result[:200], None
    if attempt.has_arrived:
        delivery.state = Delivery.State.DELIVERED
        return attempt
    asked_wait = wait_asked_by(reply.retry_after, timezone.now())
    if attempt.is_gone:
        # It waits with the others, in case the lead gives a new address.
        delivery.due_at = now
    elif delay := retry_delay(delivery.attempts):
        delivery.due_at = timezone.now() + max(delay * random.uniform(1, 1.2), asked_wait)
    else:
        delivery.state = Delivery.State.FAILED
    return attempt._replace(asked_wait=asked_wait)


def _headers(webhook: Webhook, message_id: str, body: bytes, now: datetime) -> dict[str, str]:
    signatures = (
        standardwebhooks.Webhook(secret).sign(message_id, now, body.decode())
        for secret in (webhook.secret, *webhook.former_secrets_at(now))
    )
    return {
        "content-type": "application/json",
        "user-agent": "reviewflow",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signatures),
    }


def _post(url: str, body: bytes, headers: dict[str, str]) -> tuple[outbound.Reply, str]:
    try:
        reply = outbound.post(url, body, headers)
    except Invalid as refusal:
        cause = str(refusal)
    except TimeoutError:
        cause = f"No answer came within {outbound.TIMEOUT_SECONDS} seconds."
    except OSError as error:
        cause = describe(error)
    except http.client.HTTPException:
        cause = "The receiver's answer was not HTTP."
    else:
        return reply, f"The receiver answered {reply.status}."
    return outbound.Reply(0), cause
