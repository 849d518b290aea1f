from django.db import models
from django.db.models import Q

from labels.db.references import UNINDEXED_KEY
from labels.models.choices import choices_of
from labels.models.items import Item
from labels.models.people import Member
from labels.models.projects import LabelClass, Project
from labels.rules.enums import Choice


class Queue(models.TextChoices):
    REVIEW = "review"
    EXPERT = "expert"


class Assignment(models.Model):
    """An expiring hold: a reviewer's on one of an item's slots, or an expert's on the item."""

    class State(models.TextChoices):
        HELD = "held"
        ANSWERED = "answered"
        SKIPPED = "skipped"
        LAPSED = "lapsed"
        VOIDED = "voided"

    project = models.ForeignKey(Project, models.PROTECT, **UNINDEXED_KEY)
    item = models.ForeignKey(Item, models.PROTECT, related_name="assignments")
    member = models.ForeignKey(Member, models.PROTECT, **UNINDEXED_KEY)
    queue = models.CharField(max_length=6, choices=Queue)
    slot = models.PositiveIntegerField(null=True)
    # An answer on a gold item only tests the reviewer, so it takes no slot.
    is_gold = models.BooleanField(default=False)
    # The choice is between the given label and the proposed one.
    is_panel = models.BooleanField(default=False)
    state = models.CharField(max_length=8, choices=State, default=State.HELD)
    handed_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    skipped_at = models.DateTimeField(null=True)
    # The reason for a skip, the question that goes to the experts with it, or the note on an
    # expert's first answer.
    note = models.TextField(blank=True)
    asks_expert = models.BooleanField(default=False)
    # What an expert answered before the page gave them the second look, and when. The first
    # release did not keep the time.
    blind_label = models.ForeignKey(LabelClass, models.PROTECT, null=True, **UNINDEXED_KEY)
    blind_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(queue="review", slot__isnull=False, slot__gte=1, is_gold=False)
                | Q(queue="review", slot__isnull=True, is_gold=True)
                | Q(queue="expert", slot__isnull=True, is_gold=False),
                name="assignment_slot_for_reviewers",
            ),
            models.UniqueConstraint(
                fields=["item", "slot"],
                condition=Q(state__in=["held", "answered"]),
                name="assignment_slot_taken_once",
            ),
            models.UniqueConstraint(
                fields=["item", "member"],
                condition=Q(queue="review"),
                name="assignment_once_per_reviewer",
            ),
            models.UniqueConstraint(
                fields=["item"],
                condition=Q(queue="expert", state="held"),
                name="assignment_one_expert_at_a_time",
            ),
        ]
        indexes = [
            models.Index(fields=["member"], condition=Q(state="held"), name="hold_by_member"),
            models.Index(
                fields=["member", "skipped_at"],
                condition=Q(skipped_at__isnull=False),
                name="skip_by_member",
            ),
            models.Index(
                fields=["project", "expires_at"], condition=Q(state="held"), name="hold_by_expiry"
            ),
        ]

    @property
    def is_answered(self) -> bool:
        return self.state in (self.State.ANSWERED, self.State.VOIDED)


class Review(models.Model):
    """One person's answer on one item."""

    class Kind(models.TextChoices):
        REVIEW = "review"
        IMPORT = "import"
        EXPERT = "expert"
        GOLD = "gold"
        PANEL = "panel"

    item = models.ForeignKey(Item, models.PROTECT, related_name="reviews", db_index=False)
    member = models.ForeignKey(Member, models.PROTECT, verbose_name="by", **UNINDEXED_KEY)
    # Empty for a panel's "both" or "neither".
    label = models.ForeignKey(LabelClass, models.PROTECT, null=True, **UNINDEXED_KEY)
    # The class as it was answered, if that has since been merged into `label`.
    answered = models.ForeignKey(LabelClass, models.PROTECT, null=True, **UNINDEXED_KEY)
    choice = models.CharField(max_length=8, choices=choices_of(Choice), blank=True)
    note = models.TextField(blank=True)
    kind = models.CharField(max_length=6, choices=Kind)
    assignment = models.ForeignKey(
        Assignment, models.PROTECT, null=True, related_name="+", db_index=False
    )
    # False for a voided answer, and for an imported one that was repeated or corrected.
    counts = models.BooleanField(default=True)
    created_at = models.DateTimeField("at")
    voided_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["item", "member"],
                condition=Q(counts=True) & ~Q(kind="expert"),
                name="review_once_per_reviewer",
            ),
            models.UniqueConstraint(
                fields=["assignment"],
                condition=Q(assignment__isnull=False),
                name="review_once_per_assignment",
            ),
            models.CheckConstraint(
                condition=~Q(kind__in=["review", "panel"]) | Q(assignment__isnull=False),
                name="review_needs_a_slot",
            ),
            models.CheckConstraint(
                condition=Q(label__isnull=False) | Q(choice__in=["both", "neither"]),
                name="review_has_an_answer",
            ),
        ]
        indexes = [
            # With the member, or SQLite may seek their answer to an item among all their answers.
            models.Index(fields=["item", "member"], name="review_by_item"),
            models.Index(fields=["member", "created_at"], name="review_by_day"),
            # SQLite matches a filter to one term of an OR, and not to a list.
            models.Index(
                fields=["kind", "id"],
                condition=Q(kind="expert") | Q(kind="gold") | Q(kind="panel"),
                name="review_of_a_rare_kind",
            ),
        ]

    def __str__(self) -> str:
        return f"review {self.pk}"

    @property
    def is_counted(self) -> bool:
        return self.counts and self.kind != Review.Kind.EXPERT

    @property
    def fills_slot(self) -> bool:
        return self.is_counted and self.kind != Review.Kind.GOLD

    @property
    def is_standing(self) -> bool:
        return self.fills_slot and self.kind != Review.Kind.PANEL


# The answers that the reviewer stats count. Experts settle an item instead of voting on it.
COUNTED = Q(counts=True) & ~Q(kind=Review.Kind.EXPERT)
# The reviews that an item's count and slots cover.
IN_SLOTS = COUNTED & ~Q(kind=Review.Kind.GOLD)
# Those of them that chose freely among all the classes.
STANDING = IN_SLOTS & ~Q(kind=Review.Kind.PANEL)
