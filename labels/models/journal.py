"""What was changed in a project, and by whom. Rows are only ever added."""

from django.db import models

from labels.models.people import Member
from labels.models.projects import Project


class Change(models.Model):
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
    # Empty for a command or the admin.
    by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+", db_index=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text.replace("{member}", self.about.name) if self.about else self.text


class Guidelines(models.Model):
    """One version. The project holds the text of the last."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+", db_index=False)
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="version_unique")]

    def __str__(self) -> str:
        return f"version {self.number}"
