import struct
from collections.abc import Sequence

from django.db import models
from django.db.models import Q

from labels.db.references import UNINDEXED_KEY
from labels.models.items import Item
from labels.models.projects import LabelClass, Project

# The API gives a run's cause as it is stored. Pages reword those that do not explain themselves.
_CAUSES = {
    "next wave": "before an allocation round",
    "command": "command line",
    "threshold changed": "flag threshold changed",
}


class Run(models.Model):
    """One retraining. Its scores count only while `Project.run` points at it."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        SKIPPED = "skipped"
        FAILED = "failed"

    project = models.ForeignKey(Project, models.PROTECT, related_name="runs")
    cause = models.CharField(max_length=40)
    state = models.CharField(max_length=7, choices=State, default=State.RUNNING)
    message = models.TextField(blank=True)
    notes = models.JSONField(default=list)
    started_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)

    # The data snapshot: history is append-only, so its last step says what the run saw.
    last_decision_id = models.BigIntegerField(default=0)
    # The classes, in the order of every score and matrix of this run.
    class_ids = models.JSONField(default=list)
    scored_batch = models.PositiveIntegerField(default=0)

    parameters = models.JSONField(default=dict)
    figures = models.JSONField(default=dict)
    # Empty until a lead has looked at the run.
    comparison = models.JSONField(default=dict)
    weights = models.JSONField(default=dict)
    # The gate: a threshold or null for each class, or empty while it stays closed.
    thresholds = models.JSONField(default=list)
    # The precision, or null, that each threshold was set for.
    precisions = models.JSONField(default=list)
    overturn_rate = models.FloatField(default=0.0)
    surprise_rate = models.FloatField(default=0.0)
    model = models.FileField(upload_to="models", blank=True, max_length=255)
    # Its scores, reviewer stats and model are gone, as later runs have taken over.
    is_dropped = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"run {self.pk}"

    @property
    def cause_in_words(self) -> str:
        return _CAUSES.get(self.cause, self.cause)


class Score(models.Model):
    """One run's out-of-sample view of one item. It is dropped once a later run is in force."""

    pk = models.CompositePrimaryKey("run", "item")
    run = models.ForeignKey(Run, models.PROTECT, **UNINDEXED_KEY)
    # An item's scores are deleted before it is, and the constraint would need an index of its own.
    item = models.ForeignKey(
        Item, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    # Empty if the run has no model.
    probabilities = models.BinaryField()
    # These three are set where the run found the label suspicious.
    doubted = models.ForeignKey(LabelClass, models.PROTECT, null=True, **UNINDEXED_KEY)
    proposed = models.ForeignKey(LabelClass, models.PROTECT, null=True, **UNINDEXED_KEY)
    suspicion = models.FloatField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["run", "-suspicion", "item"],
                condition=Q(suspicion__isnull=False),
                name="score_worst_first",
            )
        ]

    @staticmethod
    def pack(probabilities: Sequence[float]) -> bytes:
        return struct.pack(f"<{len(probabilities)}f", *probabilities)

    @staticmethod
    def unpack(packed: bytes | memoryview) -> tuple[float, ...]:
        return struct.unpack(f"<{len(packed) // 4}f", packed)


class Flag(models.Model):
    """A suspicious label that was put before the experts, with the evidence."""

    class State(models.TextChoices):
        OPEN = "open"
        CONFIRMED = "confirmed", "label confirmed"
        OVERTURNED = "overturned", "label overturned"
        WITHDRAWN = "withdrawn"
        # Still suspicious, but worse labels fill the cap. It returns as a new flag.
        DEFERRED = "deferred"

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    item = models.ForeignKey(Item, models.PROTECT, related_name="flags")
    run = models.ForeignKey(Run, models.PROTECT, related_name="+", db_index=False)
    label = models.ForeignKey(LabelClass, models.PROTECT, related_name="+", db_index=False)
    proposed = models.ForeignKey(LabelClass, models.PROTECT, related_name="+", db_index=False)
    score = models.FloatField("label's score", null=True)
    suspicion = models.FloatField()
    # The suspicion according to the run in force. The evidence above stays as it was raised.
    rank = models.FloatField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    opened_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["item"], condition=Q(state="open"), name="flag_open_once"
            )
        ]
        indexes = [
            models.Index(
                fields=["project", "-rank"], condition=Q(state="open"), name="flag_worst_first"
            )
        ]

    def __str__(self) -> str:
        return f"flag {self.pk}"
