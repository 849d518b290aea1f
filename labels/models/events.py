"""What the feed and the webhooks tell other systems."""

from datetime import datetime
from urllib.parse import urlsplit

from django.db import models
from django.db.models import Q

from labels.db.references import UNCONSTRAINED_KEY
from labels.models.choices import choices_of
from labels.models.items import Item
from labels.models.projects import LabelClass, Project
from labels.models.runs import Run
from labels.rules.events import Topic


class OutboxEvent(models.Model):
    """Written in the transaction of the change that it tells of."""

    project = models.ForeignKey(Project, models.PROTECT, **UNCONSTRAINED_KEY)
    topic = models.CharField(max_length=16, choices=choices_of(Topic))
    created_at = models.DateTimeField()
    # Its place in the feed, given once it has committed. Ids will not do: they commit out of order.
    position = models.BigIntegerField(null=True)
    # For an imported label: it waits until this batch of items is published.
    batch = models.PositiveIntegerField(default=0)

    item = models.ForeignKey(Item, models.PROTECT, null=True, **UNCONSTRAINED_KEY)
    # In place of the item, for one that a restore took away.
    lost_item = models.CharField(max_length=255, blank=True, default="", db_default="")
    sequence = models.PositiveIntegerField(default=0)
    label = models.ForeignKey(LabelClass, models.PROTECT, null=True, **UNCONSTRAINED_KEY)
    # After a restore, this can be a class that the backup did not have.
    previous_label = models.ForeignKey(LabelClass, models.PROTECT, null=True, **UNCONSTRAINED_KEY)
    source = models.CharField(max_length=8, blank=True)
    run = models.ForeignKey(Run, models.PROTECT, null=True, **UNCONSTRAINED_KEY)

    class Meta:
        db_table = "labels_announcement"
        constraints = [
            models.UniqueConstraint(fields=["item", "sequence"], name="announcement_in_sequence"),
            models.UniqueConstraint(
                fields=["project", "position"],
                condition=Q(position__isnull=False),
                name="announcement_in_feed",
            ),
        ]
        indexes = [
            models.Index(
                fields=["project", "batch", "id"],
                condition=Q(position__isnull=True),
                name="announcement_unplaced",
            )
        ]


class Restore(models.Model):
    """Where a restore cut a project's feed. Followers may have seen numbers past that cut, so
    positions and sequence numbers go on from far beyond them."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    created_at = models.DateTimeField()
    # What the backup held.
    last_announcement_id = models.BigIntegerField()
    last_position = models.BigIntegerField()
    # Later positions come after this one, and later sequence numbers have the offset added.
    new_position = models.BigIntegerField()
    sequence_offset = models.BigIntegerField()


class Webhook(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="webhooks")
    url = models.CharField(max_length=2000)
    # Signing needs the secret itself, so it cannot be stored as a hash.
    secret = models.CharField(max_length=64, editable=False)
    # Each with the time until which it still signs, so that the receiver can change over.
    former_secrets = models.JSONField(default=dict, editable=False)
    # Part of each message's id, which a new secret must not change.
    salt = models.CharField(max_length=64, default="", editable=False)
    topics = models.JSONField()
    # While it is not, its events wait.
    is_active = models.BooleanField("active", default=True)
    # It was paused because its receiver answered 410.
    is_gone = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField()
    # The position up to which the events have their deliveries.
    cursor = models.BigIntegerField(default=0, editable=False)
    # How many rounds in a row the receiver has taken nothing, and when the next may start.
    failed_rounds = models.PositiveIntegerField(default=0, editable=False)
    rests_until = models.DateTimeField(null=True, editable=False)

    @property
    def host(self) -> str:
        """The rest of the address often holds a secret of the receiver's."""
        return urlsplit(self.url).hostname or ""

    def former_secrets_at(self, now: datetime) -> dict[str, float]:
        return {key: end for key, end in self.former_secrets.items() if end > now.timestamp()}


class Delivery(models.Model):
    """One event on its way to one receiver."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries", db_index=False)
    announcement = models.ForeignKey(OutboxEvent, models.PROTECT, related_name="+")
    state = models.CharField(max_length=9, choices=State, default=State.WAITING)
    attempts = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(null=True)
    tried_at = models.DateTimeField(null=True)
    result = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["webhook", "announcement"], name="delivery_once")
        ]
        indexes = [
            models.Index(fields=["webhook", "state", "id"], name="delivery_by_state"),
            models.Index(
                fields=["webhook", "due_at", "id"],
                condition=Q(state="waiting"),
                name="delivery_due",
            ),
        ]
