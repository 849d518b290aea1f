from functools import cached_property

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q, QuerySet

from labels.db.prepared import prepared
from labels.models.choices import choices_of
from labels.rules.budget import DEFAULT_BUDGET, MAX_BUDGET
from labels.rules.confidence import FLAG_THRESHOLD
from labels.rules.enums import NEVER_SHOWN, FieldKind
from labels.rules.flows import Flow, FlowRules
from labels.rules.sampling import USUAL_CHECKS
lazy from labels.models.runs import Run

SHARE = [MinValueValidator(0.0), MaxValueValidator(1.0)]


class Project(models.Model):
    slug = models.SlugField(max_length=64, unique=True)
    name = models.CharField(max_length=150)
    description = models.TextField(blank=True)
    guidelines = models.TextField(
        blank=True, help_text="Reviewers see this Markdown beside every item."
    )
    guidelines_version = models.PositiveIntegerField(default=0, editable=False)
    flow = models.CharField(
        max_length=20,
        choices=[(flow.value, flow.rules.title) for flow in Flow],
        default=Flow.TWO_THEN_TIEBREAK,
    )
    audit_share = models.FloatField(
        "share of items audited",
        default=0.05,
        validators=[MinValueValidator(0.01), MaxValueValidator(1.0)],
        help_text=(
            "To test the gate, this random share of the items gets two reviews and a tie-break "
            "whatever their score. 0.05 means 5%."
        ),
    )
    further_share = models.FloatField(
        "share open to further review",
        default=1.0,
        validators=SHARE,
        help_text=(
            "Leave this at 1 to let the gate decide. At 0.3, only a random 30% of the items can "
            "get a second review, and the rest keep their first answer unless they are audited."
        ),
    )
    budget = models.FloatField(
        "budget, in reviews per item",
        default=DEFAULT_BUDGET,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_BUDGET)],
        help_text="In the adaptive flow, the most reviews that an item may cost on average.",
    )
    gold_share = models.FloatField(
        "share of gold items",
        default=0.05,
        validators=[MinValueValidator(0.0), MaxValueValidator(0.5)],
        help_text=(
            "Gold items have a known label, and test the reviewers. This share of a reviewer's "
            "items is gold, until they have seen them all. 0.05 means 5%."
        ),
    )
    check_size = models.PositiveIntegerField(
        "most spot checks per class",
        default=USUAL_CHECKS,
        validators=[MaxValueValidator(1000)],
        help_text=(
            "Experts check up to this many random labels of each class, to measure how many are "
            "wrong. 0 switches this off."
        ),
    )
    panel_size = models.PositiveIntegerField(
        default=5,
        validators=[MinValueValidator(1), MaxValueValidator(25)],
        help_text="Each flag gets this many votes. A verdict needs more than half of them.",
    )
    panel_cap = models.PositiveIntegerField(
        "most flags for the panel",
        default=500,
        validators=[MaxValueValidator(100_000)],
        help_text="In the verify flow, the panel checks up to this many of the worst flags.",
    )
    panel_sample = models.PositiveIntegerField(
        "random sample for the panel",
        default=0,
        validators=[MaxValueValidator(100_000)],
        help_text="In the verify flow, the panel also checks this many other flags, at random.",
    )
    flag_cap = models.PositiveIntegerField(
        "most open flags",
        default=200,
        validators=[MaxValueValidator(5000)],
        help_text="At most this many labels that look wrong wait for the experts at one time.",
    )
    flag_threshold = models.FloatField(
        default=FLAG_THRESHOLD,
        validators=SHARE,
        help_text="A label is flagged only if it is at least this likely to be wrong. 0.1 is 10%.",
    )
    hold_minutes = models.PositiveIntegerField(
        "minutes to answer an item",
        default=10,
        validators=[MinValueValidator(1), MaxValueValidator(7 * 24 * 60)],
        help_text="If a reviewer has not answered by then, the item can go to somebody else.",
    )
    show_ids = models.BooleanField(
        "show items' ids",
        default=False,
        help_text="Show reviewers each item's id. Ids often give the class away.",
    )
    blur_images = models.BooleanField(
        default=False, help_text="Blur each image until the reviewer holds a key, or presses on it."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    is_archived = models.BooleanField("archived", default=False, db_default=False, editable=False)

    # Items of later batches belong to an import in progress, and nobody sees them.
    published_batch = models.PositiveIntegerField(default=0, editable=False)
    # The search index has the items up to this id.
    indexed_through = models.BigIntegerField(default=0, editable=False)
    # While set, items with staged answers are about to change, and are not handed out.
    applying_import = models.BooleanField(default=False, editable=False)
    run = models.ForeignKey(
        "Run",
        models.PROTECT,
        null=True,
        editable=False,
        related_name="+",
        verbose_name="run in force",
    )
    # Runs that began before this learned from reviews that are now void.
    voided_at = models.DateTimeField(null=True, editable=False)
    audit_alarms = models.JSONField(default=dict, editable=False)
    audit_failed_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.slug

    @property
    def rules(self) -> FlowRules:
        return Flow(self.flow).rules

    @property
    def key(self) -> str:
        """A key that tells it from a project with the same id or slug in another database."""
        return f"{self.slug} {self.created_at.timestamp()}"

    @cached_property
    def classes(self) -> list[LabelClass]:
        return [each for each in self.all_classes if each.merged_into_id is None]

    @cached_property
    def all_classes(self) -> list[LabelClass]:
        """The classes, with those that were merged into others, which older rows may still name."""
        return _classes_of(self.pk)

    @cached_property
    def successors(self) -> dict[int, int]:
        """For each class's id, the id of the class that it counts as now."""
        return {each.pk: each.merged_into_id or each.pk for each in self.all_classes}

    @cached_property
    def class_names(self) -> dict[int | None, str]:
        """Each class's name by its id. A merged class has the name of the one that it counts as."""
        names = {each.pk: each.name for each in self.classes}
        return {key: names[successor] for key, successor in self.successors.items()}

    @property
    def merged_since_run(self) -> dict[int, int]:
        """The classes that the run in force knows as their own, each with what it counts as now."""
        known = self.run.class_ids if self.run else []
        return {key: now for key in known if (now := self.successors.get(key, key)) != key}

    @property
    def sound_run(self) -> Run | None:
        """The run in force, unless it learned from reviews or classes that no longer stand."""
        run = self.run
        is_voided = run and self.voided_at and self.voided_at >= run.started_at
        return None if is_voided or self.merged_since_run else run

    @cached_property
    def fields(self) -> list[Field]:
        return _fields_of(self.pk)


class LabelClass(models.Model):
    class SecondReview(models.TextChoices):
        GATE = "gate", "when the gate doubts it"
        ALWAYS = "always", "always"
        NEVER = "never", "only in audits"

    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    name = models.CharField(max_length=150)
    second_review = models.CharField(
        max_length=6,
        choices=SecondReview,
        default=SecondReview.GATE,
        help_text="In the gated flow, this says when a first answer of this class is checked.",
    )
    precision = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0.5), MaxValueValidator(0.9999)],
        help_text=(
            "In the gated flow, 0.98 asks that 98% of the kept answers of this class are right. "
            "If you leave it empty, the gate aims to be as good as two reviews and a tie-break."
        ),
    )
    former_names = models.JSONField(default=list, editable=False)
    merged_into = models.ForeignKey(
        "self", models.PROTECT, null=True, editable=False, related_name="+", db_index=False
    )
    # Some items or reviews may still name this merged class.
    is_merging = models.BooleanField(default=False, editable=False)
    # False while the import that names the class is still in progress.
    published = models.BooleanField(default=True, editable=False)

    class Meta:
        verbose_name = "class"
        verbose_name_plural = "classes"
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="class_unique")]

    def __str__(self) -> str:
        return self.name

    @property
    def successor(self) -> LabelClass:
        return self.merged_into or self

    @property
    def target_precision(self) -> float | None:
        """The precision that a run sets this answer's threshold for. No answer reaches 1."""
        return 1.0 if self.second_review == self.SecondReview.ALWAYS else self.precision


class Field(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    name = models.CharField(max_length=150)
    kind = models.CharField(max_length=12, choices=choices_of(FieldKind))
    shown = models.BooleanField("shown to reviewers", default=True)
    used = models.BooleanField("used by the model", default=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="field_unique"),
            models.CheckConstraint(
                condition=~Q(shown=True, kind__in=[kind.value for kind in NEVER_SHOWN]),
                name="field_scores_never_shown",
                violation_error_message="Probabilities and embeddings are never shown.",
            ),
        ]

    def __str__(self) -> str:
        return self.name


@prepared
def _classes_of(project_id: int) -> QuerySet[LabelClass]:
    return LabelClass.objects.filter(project=project_id, published=True)


@prepared
def _fields_of(project_id: int) -> QuerySet[Field]:
    return Field.objects.filter(project=project_id)
