from django.db import models

from labels.models.projects import Project


class BudgetCredit(models.Model):
    """What requests may spend of the adaptive flow's budget by themselves, until the next round."""

    project = models.OneToOneField(Project, models.PROTECT, primary_key=True, related_name="+")
    credit = models.PositiveIntegerField(default=0)
    # The doubt at which a review earns its item another. Empty while the credit is only for gold.
    level = models.FloatField(null=True)
    spent_on_gold = models.PositiveIntegerField(default=0)

    # The last label change that a round has seen, and when the next may be planned.
    planned_through = models.BigIntegerField(default=0)
    rests_until = models.DateTimeField(null=True)

    class Meta:
        db_table = "labels_purse"
