from django.db import models
from django.db.models import Q

from labels.db.references import UNCONSTRAINED_KEY, UNINDEXED_KEY
from labels.models.choices import choices_of
from labels.models.items import Item
from labels.models.people import Member
from labels.models.projects import LabelClass, Project
from labels.rules.enums import Source, State
from labels.rules.reasons import Reason, Remark, Route


class Decision(models.Model):
    """One step in an item's history, with the evidence as it was. Rows are only ever added."""

    project = models.ForeignKey(Project, models.PROTECT, **UNCONSTRAINED_KEY)
    item = models.ForeignKey(Item, models.PROTECT, related_name="decisions", db_constraint=False)
    created_at = models.DateTimeField("at")
    reason = models.CharField(max_length=16, choices=choices_of(Reason, Route, Remark))
    state = models.CharField(max_length=12, choices=choices_of(State))
    label = models.ForeignKey(LabelClass, models.PROTECT, null=True, **UNCONSTRAINED_KEY)
    source = models.CharField(max_length=8, choices=choices_of(Source), blank=True)
    previous_label = models.ForeignKey(LabelClass, models.PROTECT, null=True, **UNINDEXED_KEY)
    # The label is new, has another source, was weighed with other reviews or became final. These
    # steps trigger retraining.
    changes_label = models.BooleanField()
    review_count = models.PositiveIntegerField("reviews so far")
    by = models.ForeignKey(Member, models.PROTECT, null=True, **UNCONSTRAINED_KEY)
    imported_in = models.ForeignKey("Import", models.PROTECT, null=True, **UNCONSTRAINED_KEY)
    run = models.ForeignKey("Run", models.PROTECT, null=True, **UNCONSTRAINED_KEY)
    score = models.FloatField(null=True)
    threshold = models.FloatField(null=True)
    # A verdict, or a sentence of evidence that no other column holds.
    note = models.TextField(blank=True, default="", db_default="")
    # Set on the step that ends the audit of a first answer which the gate would have kept.
    overturned = models.BooleanField(null=True)

    class Meta:
        verbose_name = "label"
        indexes = [
            models.Index(
                fields=["project", "id"], condition=Q(changes_label=True), name="label_changes"
            ),
            models.Index(
                fields=["project", "created_at"],
                condition=Q(overturned__isnull=False),
                name="audits",
            ),
        ]

    def __str__(self) -> str:
        return f"decision {self.pk}"
