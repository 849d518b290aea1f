import hashlib
from typing import ClassVar

from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models
from django.utils.crypto import salted_hmac

from labels.rules.enums import name_key


class People(UserManager["User"]):
    use_in_migrations = False

    def named(self, name: str) -> User | None:
        """The account of this name in any letter case. Of several, the one with this exact
        spelling."""
        if name.isascii():
            alike = list(self.filter(username__iexact=name))
        else:
            # SQLite knows the case of no letter but A to Z.
            names = self.values_list("username", flat=True)
            keys = [each for each in names if name_key(each) == name_key(name)]
            alike = list(self.filter(username__in=keys))
        return min(alike, key=lambda each: (each.username != name, each.pk), default=None)

    def get_by_natural_key(self, username: str | None) -> User:
        """Find the account for a sign-in."""
        if user := self.named(username or ""):
            return user
        raise User.DoesNotExist


class User(AbstractUser):
    # Part of what their password links are signed with. It starts with the lead who made the last.
    link_mark = models.CharField(max_length=40, blank=True, default="", editable=False)

    objects: ClassVar[People] = People()

    class Meta:
        verbose_name = "person"
        verbose_name_plural = "people"


class Role(models.TextChoices):
    REVIEWER = "reviewer"
    EXPERT = "expert"
    LEAD = "lead"


EXPERT_ROLES = (Role.EXPERT, Role.LEAD)


class Member(models.Model):
    """A person's place in one project. A reviewer known only from an import has no account."""

    project = models.ForeignKey("Project", models.PROTECT, related_name="members", db_index=False)
    user = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="memberships"
    )
    name = models.CharField(max_length=150)
    role = models.CharField(max_length=8, choices=Role, default=Role.REVIEWER)
    is_active = models.BooleanField(
        "active", default=True, help_text="Clear this to remove the member. Their reviews stay."
    )
    is_suspended = models.BooleanField("suspended", default=False, editable=False)
    # Set from when a lead asks to void the member's reviews until the last one is void.
    voiding_by = models.ForeignKey(
        "self", models.PROTECT, null=True, editable=False, related_name="+", db_index=False
    )
    # Set for one who was made anonymous. By it, importing their reviews again adds none.
    name_digest = models.CharField(max_length=64, blank=True, editable=False)
    # How many flags and checks the member has been handed, which decides whose turn is next.
    expert_turns = models.PositiveIntegerField(default=0, editable=False)
    # Every started item queued before this moment is one that the member has answered or
    # skipped, so the search for their next item starts here, however many they have seen.
    seen_until = models.DateTimeField(null=True, editable=False)
    # The last day on which a program read the feed with this member's token.
    followed_on = models.DateField(null=True, editable=False)

    class Meta:
        verbose_name = "membership"
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="member_once_per_project"),
            models.UniqueConstraint(fields=["project", "name"], name="member_name_unique"),
        ]
        indexes = [models.Index(fields=["project", "role"], name="member_by_role")]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def digest_of(project_id: int, name: str) -> str:
        return salted_hmac(
            "member", f"{project_id} {name_key(name)}", algorithm="sha256"
        ).hexdigest()

    @property
    def is_expert(self) -> bool:
        return self.role in EXPERT_ROLES

    @property
    def is_lead(self) -> bool:
        return self.role == Role.LEAD


class Token(models.Model):
    """An API token. Only its hash is stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    name = models.CharField(max_length=100, blank=True)
    # Its last characters, by which its owner can tell it from their others.
    ending = models.CharField(max_length=4, blank=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"token {self.pk}"

    @staticmethod
    def digest_of(secret: str) -> str:
        # Tokens are long and random, so a slow password hash would add nothing.
        return hashlib.sha256(secret.encode()).hexdigest()


class Invitation(models.Model):
    """A link that lets one person join. Only its hash is stored."""

    project = models.ForeignKey("Project", models.PROTECT, related_name="invitations")
    role = models.CharField(max_length=8, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    by = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)
    expires_at = models.DateTimeField()
