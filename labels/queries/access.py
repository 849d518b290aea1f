"""Look-ups that also check access. What a user may not know of is simply not found."""

from collections.abc import Collection
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from labels.db.prepared import prepared
from labels.errors import Conflict, Forbidden, NotFound
from labels.models import Assignment, Deletion, Invitation, Item, Member, Project, Role, Token, User

# A run's large columns, which a reviewer's request never needs.
RUN_DETAILS = ("weights", "figures", "parameters", "notes", "comparison")
TO_START_AGAIN = timedelta(days=7)


def require_found[T](found: T | None, refusal: str) -> T:
    if found is None:
        raise NotFound(refusal)
    return found


def existing_projects() -> QuerySet[Project]:
    """All projects but the deleted ones whose rows are still being removed."""
    return Project.objects.filter(deletion=None)


def project_named(slug: str) -> Project:
    """Look up a project with no check of access, for commands."""
    project = existing_projects().filter(slug__iexact=slug).first()
    if project is None:
        known = ", ".join(existing_projects().order_by("slug").values_list("slug", flat=True)[:20])
        hint = f"The projects are: {known}." if known else "Start one with create_project."
        raise NotFound(f"There is no project {slug!r}. {hint}")
    return project


def user_with_token(secret: str) -> User | None:
    return next(iter(_token_owners(Token.digest_of(secret))), None)


@prepared
def _token_owners(digest: str) -> QuerySet[User]:
    return User.objects.filter(tokens__digest=digest, is_active=True)


def require_active(user: User) -> None:
    if not user.is_active:
        raise Conflict(f"The account of {user} is deactivated. An admin can activate it again.")


def token_of(user: User, token_id: int) -> Token:
    return require_found(user.tokens.filter(pk=token_id).first(), f"You have no token {token_id}.")


def memberships_of(user: User) -> QuerySet[Member]:
    return Member.objects.filter(user=user, is_active=True).select_related("project")


def may_create_projects(user: User) -> bool:
    """Whether the user is an admin or a lead, or has just deleted their only project."""
    led = memberships_of(user).filter(role=Role.LEAD, is_suspended=False)
    deleted = Deletion.objects.filter(by=user, created_at__gt=timezone.now() - TO_START_AGAIN)
    return user.is_staff or led.exists() or deleted.exists()


def require_project_rights(user: User) -> None:
    if not may_create_projects(user):
        raise Forbidden("Only admins and the leads of other projects can start one.")


def invitations_by_secret(secret: str) -> QuerySet[Invitation]:
    """The invitation with this secret, if it is still valid. It lapses when its lead leaves."""
    valid = Invitation.objects.filter(
        expires_at__gt=timezone.now(),
        project__is_archived=False,
        by__is_active=True,
        by__is_suspended=False,
        by__role=Role.LEAD,
        by__user__is_active=True,
    )
    return valid.filter(digest=Token.digest_of(secret)).select_related("project")


def member_of(
    user: User, slug: str, at_least: Role = Role.REVIEWER, *, with_project: bool = True
) -> Member:
    """The user's membership, if it has this role. Actions read its project anew when they lock
    it."""
    found = next(iter(_members(user.pk, slug, with_project)), None)
    member = require_found(found, f"You are not a member of a project {slug!r}.")
    require_role(member, at_least)
    return member


@prepared
def _members(user_id: int, slug: str, with_project: bool) -> QuerySet[Member]:
    members = Member.objects.filter(user=user_id, is_active=True, project__slug=slug)
    return members.select_related("project") if with_project else members


def require_role(member: Member, at_least: Role) -> None:
    if at_least == Role.LEAD and not member.is_lead:
        raise Forbidden("Only the project's leads can do this.")
    if at_least == Role.EXPERT and not member.is_expert:
        raise Forbidden("Only the project's experts and leads can do this.")


def require_unarchived(project: Project) -> None:
    if project.is_archived:
        raise Conflict(f"The project {project} is archived. A lead can unarchive it in Settings.")


def require_unsuspended(member: Member) -> None:
    """Refuse a member who is suspended, or whose project is archived."""
    require_unarchived(member.project)
    if member.is_suspended:
        raise Forbidden("A lead has suspended your work on this project.")


def assignment_of(user: User, assignment_id: int) -> Assignment:
    found = _assignments(user.pk, assignment_id) if 0 < assignment_id < 2**63 else []
    return require_found(next(iter(found), None), f"You have no assignment {assignment_id}.")


@prepared
def _assignments(user_id: int, assignment_id: int) -> QuerySet[Assignment]:
    mine = Assignment.objects.filter(member__user=user_id, member__is_active=True)
    return mine.select_related("member").filter(pk=assignment_id)


def items_of(project: Project) -> QuerySet[Item]:
    """The project's items, without those of an import that is still in progress."""
    return published_items(project.pk, project.published_batch)


def published_items(project_id: int, batch: int) -> QuerySet[Item]:
    return Item.objects.filter(project=project_id, batch__lte=batch)


def items_named(project: Project, external_ids: Collection[str]) -> QuerySet[Item]:
    named = items_of(project).filter(external_id__among=external_ids)
    found = dict(named.values_list("external_id", "id"))
    if unknown := set(external_ids).difference(found):
        raise NotFound(f"The project has no item {min(unknown)[:255]!r}.")
    return Item.objects.filter(pk__among=list(found.values()))


def item_for(member: Member, external_id: str) -> Item:
    require_role(member, Role.EXPERT)
    items = items_of(member.project)
    # No stored id holds a NUL, and PostgreSQL refuses to compare with one.
    item = None if "\0" in external_id else items.filter(external_id=external_id).first()
    return require_found(item, f"The project has no item {external_id!r}.")
