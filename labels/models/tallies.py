from django.db import models

from labels.models.projects import Project


class Tally(models.Model):
    """What one transaction added to a project's counts. Their sum is the counts.

    Writers only add rows, so they never wait for each other. The sweep merges them.
    """

    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_constraint=False)
    # JSON, from each key of `queries.reviewing.tallies` to a whole number.
    counts = models.TextField()

    def __str__(self) -> str:
        return f"tally {self.pk}"
