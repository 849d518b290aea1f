from django.db import models

from labels.db.references import UNINDEXED_KEY
from labels.models.projects import Project


class CounterDelta(models.Model):
    """What one transaction added to one of a project's counters. The counter is the sum of these.

    Writers only add rows, so they never wait for each other. The sweep merges the rows.
    """

    class Kind(models.TextChoices):
        ITEMS = "items"
        # The others are counted for each member.
        REVIEWS = "reviews"
        RULINGS = "rulings"
        VOIDED = "voided"
        # The items with a free slot that cannot go to the member.
        SEEN = "seen"

    project = models.ForeignKey(Project, models.PROTECT, **UNINDEXED_KEY)
    change = models.BigIntegerField()
    is_merged = models.BooleanField()

    # The other columns name the counter. Those that do not apply to it are empty, or 0.
    kind = models.CharField(max_length=8, choices=Kind)
    member = models.BigIntegerField()
    state = models.CharField(max_length=12, blank=True)
    reason = models.CharField(max_length=16, blank=True)
    route = models.CharField(max_length=16, blank=True)
    source = models.CharField(max_length=8, blank=True)
    label = models.BigIntegerField()
    given = models.BigIntegerField()
    slots = models.PositiveIntegerField()
    reviews = models.PositiveIntegerField()
    is_referred = models.BooleanField()
    is_queued = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["project", "is_merged"], name="delta_by_project")]
