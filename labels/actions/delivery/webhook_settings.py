"""A lead's management of the project's webhooks."""

import base64
import secrets
from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from labels.actions.audit_log import log_action
from labels.actions.delivery.outbound import checked_addresses
from labels.actions.delivery.outbox import place_all_events
from labels.actions.jobs.dispatch import request_job
from labels.actions.locks import lock_project
from labels.actions.validation import check
from labels.errors import Conflict, Invalid
from labels.models import AuditLogEntry, Delivery, Job, Member, Project, Role, Webhook
from labels.queries.access import require_role
from labels.queries.delivery.feed import last_position
from labels.rules.events import OPTIONAL_TOPICS

MOST_WEBHOOKS = 10
FORMER_SECRET_LASTS = timedelta(hours=24)
MOST_FORMER_SECRETS = 5


def add_webhook(lead: Member, url: str, topics: Collection[str] = OPTIONAL_TOPICS) -> Webhook:
    """Add a webhook, which gets the events that happen from now on."""
    require_role(lead, Role.LEAD)
    checked_addresses(url)
    place_all_events(Project.objects.get(pk=lead.project_id))
    with transaction.atomic():
        project = lock_project(lead.project_id)
        if project.webhooks.count() >= MOST_WEBHOOKS:
            raise Invalid(f"A project can have {MOST_WEBHOOKS} webhooks.")
        webhook = Webhook(
            project=project,
            url=url,
            topics=[topic for topic in OPTIONAL_TOPICS if topic in topics],
            secret=_new_secret(),
            salt=secrets.token_hex(16),
            created_at=timezone.now(),
            cursor=last_position(project),
        )
        check(webhook)
        webhook.save()
        _log(lead, "Added", webhook)
    return webhook


def update_webhook(
    lead: Member, webhook: Webhook, *, url: str | None = None, is_active: bool | None = None
) -> None:
    """Pause, resume or move a webhook. Its waiting events go to the new address."""
    require_role(lead, Role.LEAD)
    if url is not None:
        checked_addresses(url)
    with transaction.atomic():
        lock_project(lead.project_id)
        webhook.url = url or webhook.url
        webhook.is_active = webhook.is_active if is_active is None else is_active
        check(webhook)
        Webhook.objects.filter(pk=webhook.pk).update(
            url=webhook.url,
            is_active=webhook.is_active,
            is_gone=webhook.is_gone and not webhook.is_active,
            rests_until=None,
            failed_rounds=0,
        )
        _log(lead, "Changed" if url else "Resumed" if webhook.is_active else "Paused", webhook)


def rotate_secret(lead: Member, webhook: Webhook) -> str:
    """Replace the secret. The old one also signs for a day, so the receiver can change over."""
    require_role(lead, Role.LEAD)
    with transaction.atomic():
        lock_project(lead.project_id)
        webhook, now = Webhook.objects.get(pk=webhook.pk), timezone.now()
        former = webhook.former_secrets_at(now)
        if len(former) >= MOST_FORMER_SECRETS:
            raise Conflict(f"A secret can be replaced {MOST_FORMER_SECRETS} times in a day.")
        webhook.former_secrets = former | {webhook.secret: (now + FORMER_SECRET_LASTS).timestamp()}
        webhook.secret = _new_secret()
        webhook.save(update_fields=["secret", "former_secrets"])
        _log(lead, "Replaced the secret of", webhook)
    return webhook.secret


def remove_webhook(lead: Member, webhook: Webhook) -> None:
    require_role(lead, Role.LEAD)
    with transaction.atomic():
        lock_project(lead.project_id)
        _log(lead, "Removed", webhook)
        Job.objects.filter(kind=Job.Kind.DELIVER, subject=webhook.pk).delete()
        webhook.delete()


def retry(lead: Member, webhook: Webhook, deliveries: QuerySet[Delivery] | None = None) -> int:
    """Send these again now, or else all that have not arrived. Returns how many."""
    require_role(lead, Role.LEAD)
    if deliveries is None:
        deliveries = webhook.deliveries.filter(
            state__in=[Delivery.State.WAITING, Delivery.State.FAILED]
        )
    with transaction.atomic():
        lock_project(lead.project_id)
        count = deliveries.update(state=Delivery.State.WAITING, due_at=timezone.now(), attempts=0)
        Webhook.objects.filter(pk=webhook.pk).update(rests_until=None)
        request_job(lead.project_id, Job.Kind.DELIVER, subject=webhook.pk)
    return count


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def _log(lead: Member, verb: str, webhook: Webhook) -> None:
    text = f"{verb} the webhook to {webhook.host}."
    log_action(lead.project, AuditLogEntry.Topic.SETTINGS, text, lead)
