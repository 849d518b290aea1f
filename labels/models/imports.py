from django.db import models

from labels.models.items import Item
from labels.models.projects import LabelClass, Project


class Import(models.Model):
    """One file on its way in. It is staged unseen, published by one commit, then applied."""

    class Kind(models.TextChoices):
        ITEMS = "items"
        REVIEWS = "reviews"

    class State(models.TextChoices):
        QUEUED = "queued"
        STAGING = "staging"
        APPLYING = "applying"
        DONE = "done"
        FAILED = "failed"

    project = models.ForeignKey(Project, models.PROTECT, related_name="imports")
    kind = models.CharField(max_length=7, choices=Kind)
    file_name = models.CharField(max_length=255)
    # Empty when a command reads the file from its own disk, and once the import has ended.
    upload = models.FileField(upload_to="uploads", blank=True, max_length=255)
    options = models.JSONField(default=dict)
    state = models.CharField(max_length=8, choices=State, default=State.QUEUED)
    message = models.TextField(blank=True)
    notes = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.file_name


class StagedAnswer(models.Model):
    """An imported review, or label, for an item that people may be working on.

    It counts for nothing until its import is published.
    """

    imported_in = models.ForeignKey(Import, models.PROTECT, related_name="+", db_index=False)
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    label = models.ForeignKey(LabelClass, models.PROTECT, related_name="+", db_index=False)
    # Empty for the item's own label.
    reviewer = models.CharField(max_length=150, blank=True)

    class Meta:
        indexes = [models.Index(fields=["imported_in", "item"], name="staged_by_import")]

    def __str__(self) -> str:
        return f"staged answer {self.pk}"
