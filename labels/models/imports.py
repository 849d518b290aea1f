from django.db import models

from labels.db.references import UNINDEXED_KEY
from labels.models.items import Item
from labels.models.projects import LabelClass, Project


class Import(models.Model):
    """One file on its way in. It is staged unseen, published by one commit, then applied."""

    class Kind(models.TextChoices):
        ITEMS = "items"
        REVIEWS = "reviews"
        PREDICTIONS = "predictions"

    class State(models.TextChoices):
        # Uploaded, but the lead has yet to say which column is which.
        DRAFT = "draft"
        QUEUED = "queued"
        STAGING = "staging"
        APPLYING = "applying"
        # A dry run has ended. The file is kept, so that it can be imported next.
        CHECKED = "checked"
        DONE = "done"
        FAILED = "failed"

    project = models.ForeignKey(Project, models.PROTECT, related_name="imports")
    kind = models.CharField(max_length=11, choices=Kind)
    file_name = models.CharField(max_length=255)
    # Empty when a command reads the file from its own disk, and once the import has ended.
    upload = models.FileField(upload_to="uploads", blank=True, max_length=255)
    options = models.JSONField(default=dict)
    # The batch of the items that it brought.
    batch = models.PositiveIntegerField(null=True)
    is_dry_run = models.BooleanField(default=False)
    state = models.CharField(max_length=8, choices=State, default=State.QUEUED)
    message = models.TextField(blank=True)
    notes = models.JSONField(default=list)
    counts = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.file_name


UNDECIDED = models.Q(state__in=[Import.State.DRAFT, Import.State.CHECKED])
UNFINISHED = models.Q(state__in=[Import.State.QUEUED, Import.State.STAGING, Import.State.APPLYING])


class StagedAnswer(models.Model):
    """An imported review, label or model output for an item that people may be working on.

    It counts for nothing until its import is published.
    """

    imported_in = models.ForeignKey(Import, models.PROTECT, **UNINDEXED_KEY)
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    label = models.ForeignKey(LabelClass, models.PROTECT, null=True, **UNINDEXED_KEY)
    # In place of an answer: probabilities or embeddings to put among the item's fields, as JSON.
    outputs = models.TextField(blank=True, default="", db_default="")
    # Empty for the item's own label.
    reviewer = models.CharField(max_length=150, blank=True)
    # A review's time, kind and note as JSON, where the file has them.
    details = models.TextField(blank=True, default="", db_default="")


class ComparedModel(models.Model):
    """A model whose predictions a lead has uploaded. It counts once its import is published."""

    imported_in = models.ForeignKey(Import, models.PROTECT, related_name="+")
    name = models.CharField(max_length=150)

    class Meta:
        db_table = "labels_contender"

    def __str__(self) -> str:
        return self.name


class Prediction(models.Model):
    contender = models.ForeignKey(ComparedModel, models.PROTECT, related_name="+", db_index=False)
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    label = models.ForeignKey(LabelClass, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["contender", "item"], name="prediction_once")
        ]
