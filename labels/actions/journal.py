from django.utils import timezone

from labels.models import Change, Guidelines, Member, Project


def record(
    project: Project, topic: Change.Topic, text: str, by: Member | None, about: Member | None = None
) -> None:
    Change.objects.create(project=project, topic=topic, text=text, by=by, about=about)


def record_member(member: Member, text: str, by: Member | None) -> None:
    record(member.project, Change.Topic.MEMBERS, text, by, member)


def record_guidelines(project: Project, by: Member | None) -> None:
    """Keep the locked project's guidelines as their next version."""
    project.guidelines_version += 1
    project.save(update_fields=["guidelines_version"])
    Guidelines.objects.create(
        project=project,
        number=project.guidelines_version,
        text=project.guidelines,
        by=by,
        created_at=timezone.now(),
    )
