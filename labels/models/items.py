from django.db import models
from django.db.models import F, Q

from labels.db.references import UNCONSTRAINED_KEY, UNINDEXED_KEY
from labels.models.choices import choices_of
from labels.models.projects import LabelClass, Project
from labels.rules.enums import Source, State, Verdict
from labels.rules.reasons import Reason, Route

LABELED_STATES = [State.PROVISIONAL.value, State.FINAL.value]
UNSTARTED = Q(state=State.OPEN.value, slots=0)


class Item(models.Model):
    """One thing to label, and where it stands. Only `actions.reviewing.settling` moves it on."""

    project = models.ForeignKey(Project, models.PROTECT, **UNCONSTRAINED_KEY)
    external_id = models.CharField("id", max_length=255)
    # JSON as text, so that numbers keep every digit on every database.
    data = models.TextField()

    batch = models.PositiveIntegerField()
    priority = models.IntegerField(default=0)
    # Two random numbers, because the order of work must say nothing about the audit.
    shuffle = models.IntegerField()
    draw = models.FloatField()

    state = models.CharField(max_length=12, choices=choices_of(State), default=State.OPEN)
    reason = models.CharField(
        max_length=16, choices=choices_of(Reason, Route), default=Reason.NEEDS_REVIEW
    )
    route = models.CharField(max_length=16, choices=choices_of(Route), blank=True)
    label = models.ForeignKey(
        LabelClass, models.PROTECT, null=True, blank=True, **UNCONSTRAINED_KEY
    )
    source = models.CharField(max_length=8, choices=choices_of(Source), blank=True)
    given = models.ForeignKey(
        LabelClass, models.PROTECT, null=True, blank=True, **UNCONSTRAINED_KEY
    )
    # How many outbox events it has had: one for each change of its final label.
    announced = models.PositiveIntegerField(db_default=0, default=0)
    is_erased = models.BooleanField("erased", db_default=False, default=False)
    # Its label is known to be right, and reviewers meet it among the other items.
    is_gold = models.BooleanField("gold", db_default=False, default=False)
    # Set while the adaptive flow's label stands: the doubt that its last step left.
    doubt = models.FloatField(null=True, blank=True)
    # Somebody wants an expert to look at it, although it may have a final label.
    is_referred = models.BooleanField(db_default=False, default=False)
    # Set while a review that the lead asked for is outstanding.
    least_reviews = models.PositiveIntegerField(db_default=0, default=0)

    # Set once the verify flow has put the item before the panel.
    proposed = models.ForeignKey(LabelClass, models.PROTECT, null=True, blank=True, **UNINDEXED_KEY)
    verdict = models.CharField(
        max_length=13, choices=choices_of(Verdict), blank=True, db_default="", default=""
    )
    # It is there as part of the random sample, and not as one of the worst flags.
    is_sampled = models.BooleanField(db_default=False, default=False)

    # The flow opens the first slots when the item is first handed out, so that a change of
    # flow need not rewrite the backlog.
    slots = models.PositiveIntegerField(default=0)
    review_count = models.PositiveIntegerField("reviews", default=0)
    # Its standing reviews do not all agree.
    is_split = models.BooleanField(db_default=False, default=False)
    hold_count = models.PositiveIntegerField("holds", default=0)
    # Set while a started item has a free slot: its place in the reviewers' queue.
    queued_at = models.DateTimeField(null=True, blank=True)
    # Set while the item waits for an expert: its place in their queue.
    escalated_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "external_id"], name="item_id_unique"),
            models.CheckConstraint(
                condition=Q(slots__gte=F("review_count") + F("hold_count")),
                name="item_within_slots",
            ),
            models.CheckConstraint(
                condition=Q(state__in=LABELED_STATES, label__isnull=False) & ~Q(source="")
                | ~Q(state__in=LABELED_STATES) & Q(label__isnull=True, source=""),
                name="item_label_matches_state",
            ),
        ]
        indexes = [
            # With what the lists filter by, so that looking for a rare value reads no item.
            models.Index(
                fields=[
                    "project",
                    "id",
                    "batch",
                    "state",
                    "source",
                    "label",
                    "is_split",
                    "review_count",
                ],
                name="item_by_project",
            ),
            models.Index(
                fields=["project", "-priority", "batch", "shuffle"],
                condition=UNSTARTED,
                name="item_unstarted",
            ),
            models.Index(
                fields=["project", "queued_at"],
                condition=Q(queued_at__isnull=False),
                name="item_started",
            ),
            models.Index(
                fields=["project", "escalated_at"],
                condition=Q(escalated_at__isnull=False),
                name="item_escalated",
            ),
            models.Index(
                fields=["project", "state", "-doubt"],
                condition=Q(doubt__isnull=False),
                name="item_weighed",
            ),
            models.Index(
                fields=["project", "shuffle"], condition=Q(is_gold=True), name="item_gold"
            ),
            models.Index(
                fields=["project", "verdict"],
                condition=Q(proposed__isnull=False),
                name="item_panel",
            ),
        ]

    def __str__(self) -> str:
        return self.external_id

    @property
    def final_label_id(self) -> int | None:
        return self.label_id if self.state == State.FINAL else None

    @property
    def free_slots(self) -> int:
        return self.slots - self.review_count - self.hold_count
