from django.db import models
from django.utils import timezone

from labels.models import AuditLogEntry, Guidelines, Member, Project, User
from labels.models.wording import label_of, value_of

# A member, somebody in the admin, or else a command or the app itself.
type Author = Member | User | None


def log_action(
    project: Project, topic: AuditLogEntry.Topic, text: str, by: Author, about: Member | None = None
) -> None:
    AuditLogEntry.objects.create(
        project=project, topic=topic, text=text, about=about, **_signature(project, by)
    )


def log_for_member(member: Member, text: str, by: Author) -> None:
    log_action(member.project, AuditLogEntry.Topic.MEMBERS, text, by, member)


def setting_text(row: models.Model, name: str, subject: str = "") -> str:
    """The Log's sentence for a setting that has just been given its value."""
    return f"Set {label_of(row, name)} to {value_of(row, name)}{subject and f' for {subject}'}."


def save_guidelines(project: Project, by: Author) -> None:
    """Keep the locked project's guidelines as their next version."""
    project.guidelines_version += 1
    project.save(update_fields=["guidelines_version"])
    Guidelines.objects.create(
        project=project,
        number=project.guidelines_version,
        text=project.guidelines,
        created_at=timezone.now(),
        **_signature(project, by),
    )


def _signature(project: Project, by: Author) -> dict[str, Author]:
    """Name the author. An admin who is a member signs as one, so anonymizing covers this too."""
    if isinstance(by, User):
        by = project.members.filter(user=by).first() or by
    return {"admin" if isinstance(by, User) else "by": by}
