import datetime

from django.core.validators import MinValueValidator
from django.db import models
from timezone_field import TimeZoneField

from labels.models.projects import Project


class Job(models.Model):
    """One kind of background work for one project: whether it is wanted, and who is doing it.

    With one row for each kind, repeated requests merge and two workers never do the same work.
    """

    class Kind(models.TextChoices):
        IMPORT = "import"
        RETRAIN = "retrain"
        SCORE = "score"
        RESETTLE = "resettle"
        RESTAFF = "restaff"
        SPEND = "spend"
        VOID = "void"
        SELECT_FOR_PANEL = "convene"
        MERGE = "merge"
        COMPARE = "compare"
        DELIVER = "deliver"
        INDEX = "index"
        DELETE = "delete"

    project = models.ForeignKey(Project, models.PROTECT, related_name="jobs", db_index=False)
    kind = models.CharField(max_length=8, choices=Kind)
    # The webhook's id, since each has a job of its own. 0 for the other kinds.
    subject = models.BigIntegerField(default=0, db_default=0)
    due_at = models.DateTimeField(null=True)
    cause = models.CharField(max_length=40, blank=True)
    lease_until = models.DateTimeField(null=True)
    # Raised by each new lease, so that a worker that lost its lease can commit nothing more.
    lease_number = models.PositiveBigIntegerField(default=0)
    attempts = models.PositiveIntegerField(default=0)
    progress = models.CharField(max_length=200, blank=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "kind", "subject"], name="job_unique")
        ]


class Schedule(models.Model):
    """When a project retrains by itself."""

    project = models.OneToOneField(Project, models.PROTECT, related_name="schedule")
    enabled = models.BooleanField("retrain by itself", default=True)
    after_changes = models.PositiveIntegerField(
        "label changes that start a run", default=100, validators=[MinValueValidator(1)]
    )
    nightly_at = models.TimeField(
        "time of the nightly run",
        default=datetime.time(3),
        help_text="Retrains at this time if any label has changed.",
    )
    time_zone = TimeZoneField(default="UTC")
    # Empty until the first sweep after an upgrade.
    nightly_due_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return f"schedule of {self.project}"


# These have a worker of their own, which does one at a time.
LONG_WORK = (Job.Kind.RETRAIN, Job.Kind.COMPARE)


class Heartbeat(models.Model):
    """When a worker last ran a scheduled task. The SQL broker cannot be asked who listens."""

    name = models.CharField(max_length=40, primary_key=True)
    seen_at = models.DateTimeField()


# The jobs that are asked for, or that a process has taken.
PENDING = ~models.Q(due_at=None, lease_until=None)
