"""What was changed in a project, and by whom. Rows are only ever added."""

from django.db import models

from labels.models.people import Member, User
from labels.models.projects import Project


class Authored(models.Model):
    """Names who made an entry. Both fields are empty where a command or the app itself did."""

    by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+", db_index=False)
    # In place of `by`, for an admin who is not a member of the project.
    admin = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)

    class Meta:
        abstract = True

    @property
    def author(self) -> Member | User | None:
        return self.by or self.admin


class AuditLogEntry(Authored):
    class Topic(models.TextChoices):
        SETTINGS = "settings"
        CLASSES = "classes"
        MEMBERS = "members"
        EXPORTS = "exports"
        ERASURES = "erasures"

    project = models.ForeignKey(Project, models.PROTECT, related_name="changes")
    topic = models.CharField(max_length=12, choices=Topic)
    text = models.TextField()
    # The text has "{member}" for their name, so that making them anonymous rewrites nothing.
    about = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+", db_index=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "labels_change"

    def __str__(self) -> str:
        return self.text.replace("{member}", self.about.name) if self.about else self.text


class Guidelines(Authored):
    """One version of the guidelines. The project holds the text of the last."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="version_unique")]


class Deletion(models.Model):
    """All that stays of a deleted project. Its own Log goes with it."""

    # Set until a job has removed the last of its rows.
    project = models.OneToOneField(Project, models.SET_NULL, null=True, related_name="deletion")
    slug = models.CharField(max_length=64)
    name = models.CharField(max_length=150)
    items = models.PositiveBigIntegerField()
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    created_at = models.DateTimeField("deleted at", auto_now_add=True)

    class Meta:
        verbose_name = "deleted project"

    def __str__(self) -> str:
        return self.slug
