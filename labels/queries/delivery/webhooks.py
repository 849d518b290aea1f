from datetime import datetime

from django.db.models import Q, QuerySet

from labels.models import Delivery, Project, Webhook
from labels.queries.access import require_found
from labels.queries.delivery.feed import placed_after, unplaced
from labels.rules.events import Topic


def webhook_of(project: Project, webhook_id: int) -> Webhook:
    webhook = project.webhooks.filter(pk=webhook_id).first()
    return require_found(webhook, f"The project has no webhook {webhook_id}.")


def with_backlog(webhooks: QuerySet[Webhook]) -> list[tuple[Webhook, dict[str, int]]]:
    """Pair each webhook with the counts of its waiting and failed events."""
    return [(each, _backlog_of(each)) for each in webhooks.select_related("project")]


def _backlog_of(webhook: Webhook) -> dict[str, int]:
    """Count the waiting and failed events, also those that have no delivery row yet."""
    project, topics = webhook.project, topics_of(webhook)
    waiting = webhook.deliveries.filter(state=Delivery.State.WAITING)
    newer = [placed_after(project, webhook.cursor), unplaced(project)]
    return {
        "waiting": waiting.count() + sum(each.filter(topic__in=topics).count() for each in newer),
        "failed": webhook.deliveries.filter(state=Delivery.State.FAILED).count(),
    }


def topics_of(webhook: Webhook) -> list[str]:
    return [*webhook.topics, Topic.RESTORED]


def troubled_webhooks(project: Project) -> QuerySet[Webhook]:
    failed = Delivery.objects.filter(webhook__project=project, state=Delivery.State.FAILED)
    return project.webhooks.filter(
        Q(failed_rounds__gte=3) | Q(is_gone=True) | Q(pk__in=failed.values("webhook"))
    )


def ready_webhooks(now: datetime) -> QuerySet[Webhook]:
    ready = Webhook.objects.filter(Q(rests_until=None) | Q(rests_until__lte=now), is_active=True)
    return ready.select_related("project").order_by("id")


def due_deliveries(webhook: Webhook, now: datetime) -> QuerySet[Delivery]:
    due = webhook.deliveries.filter(state=Delivery.State.WAITING, due_at__lte=now)
    return due.order_by("due_at", "id")


def has_work(webhook: Webhook, now: datetime) -> bool:
    project = webhook.project
    return (
        unplaced(project).exists()
        or placed_after(project, webhook.cursor).exists()
        or due_deliveries(webhook, now).exists()
    )
