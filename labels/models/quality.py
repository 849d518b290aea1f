"""How good the reviewers and the labels are."""

from django.db import models
from django.db.models import Q

from labels.models.items import Item
from labels.models.people import Member
from labels.models.projects import LabelClass, Project
from labels.models.runs import Run


class ReviewerStats(models.Model):
    """One run's estimates of one reviewer. They are dropped with the run's scores."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="+", db_index=False)
    member = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)
    accuracy = models.FloatField()
    # The number of checked answers that would tell as much of the accuracy.
    evidence = models.FloatField()
    # Packed like a score, row by row. Empty where the classes are too many.
    confusion = models.BinaryField()
    # The commonest few: the label's id, the answer's id, how often, and out of how many answers.
    mistakes = models.JSONField()
    agreement = models.FloatField(null=True)
    checked = models.PositiveIntegerField()
    checked_right = models.PositiveIntegerField()
    seconds = models.FloatField("median seconds an answer", null=True)

    class Meta:
        db_table = "labels_record"
        constraints = [models.UniqueConstraint(fields=["run", "member"], name="record_unique")]


class SpotCheck(models.Model):
    """A label in the experts' random sample, as it stood before any expert saw it."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    item = models.ForeignKey(Item, models.PROTECT, related_name="checks")
    label = models.ForeignKey(LabelClass, models.PROTECT, related_name="+", db_index=False)
    key = models.FloatField()
    drawn_at = models.DateTimeField()
    # False once newer labels have taken its place in the sample.
    is_current = models.BooleanField(default=True)
    # An expert was handed the item for this check, and not because it was suspicious.
    was_asked = models.BooleanField(default=False)
    # The run in force doubted the label when the expert answered, or a later run would have.
    was_flagged = models.BooleanField(default=False)
    is_right = models.BooleanField(null=True)

    class Meta:
        db_table = "labels_check"
        constraints = [
            models.UniqueConstraint(
                fields=["item"], condition=Q(is_current=True), name="check_current_once"
            )
        ]
        indexes = [
            models.Index(
                fields=["project", "is_right", "key"],
                condition=Q(is_current=True),
                name="check_in_sample",
            )
        ]
