from datetime import datetime

from django.db.models import Count, Q, QuerySet

from labels.errors import NotFound
from labels.models import Delivery, Project, Webhook
from labels.queries.feed import placed_after, unplaced


def webhook_of(project: Project, webhook_id: int) -> Webhook:
    webhook = project.webhooks.filter(pk=webhook_id).first()
    if webhook is None:
        raise NotFound(f"The project has no webhook {webhook_id}.")
    return webhook


def with_backlog(webhooks: QuerySet[Webhook]) -> list[tuple[Webhook, dict[str, int]]]:
    """Each with how many of its deliveries are waiting, and how many have failed."""
    states = (Delivery.State.WAITING, Delivery.State.FAILED)
    open_ones = Delivery.objects.filter(webhook__in=webhooks, state__in=states)
    counted = open_ones.values_list("webhook", "state").annotate(count=Count("*"))
    counts = {(key, state): count for key, state, count in counted}
    return [
        (each, {state.value: counts.get((each.pk, state), 0) for state in states})
        for each in webhooks
    ]


def troubled_webhooks(project: Project) -> QuerySet[Webhook]:
    failed = Delivery.objects.filter(webhook__project=project, state=Delivery.State.FAILED)
    return project.webhooks.filter(Q(failed_rounds__gte=3) | Q(pk__in=failed.values("webhook")))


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
