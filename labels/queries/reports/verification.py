"""The verify flow: what is flagged, what the panel found, and what that does to models' ranks."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, F, Q, QuerySet

from labels.models import ComparedModel, Import, Item, Prediction, Project, Review
from labels.queries.access import items_of, require_found
from labels.queries.reviewing.counters import counters_of
from labels.queries.reviewing.flags import standing_findings
from labels.rules.enums import Source, State, Verdict
from labels.rules.reasons import Reason
from labels.rules.sampling import Proportion, Share
from pruning.rankings import Rankings, rank_models


class Suspect(NamedTuple):
    item_id: int
    proposed_id: int
    draw: float


@dataclass(frozen=True)
class Findings:
    labels: int
    flags: int
    """All that the panel has or could get."""
    with_panel: int
    reviews: int
    """The panel's votes so far, and those that it is still asked for."""
    reviews_for_all: int
    """With a full panel for each of the other flags."""
    waiting: int
    undecided: int
    """The panel was closed without a verdict, and no expert has settled them."""
    verdicts: list[tuple[Verdict, int]]
    by_experts: int
    """The imported labels that experts corrected, flagged or not."""
    confirmed: int
    """The panel's items on which an expert gave the imported label."""
    errors: int
    in_sample: Share | None
    """The share of errors among the sampled flags that have a verdict."""
    unchecked: int

    @property
    def error_rate(self) -> float:
        return self.errors / max(self.labels, 1)

    @property
    def estimate(self) -> Share | None:
        """The error rate, were the unchecked flags like the sampled ones."""
        if self.in_sample is None:
            return None
        errors = (self.errors + each * self.unchecked for each in self.in_sample)
        return Share(*(each / self.labels for each in errors))


class ScoredModel(NamedTuple):
    id: int
    name: str
    missing: int
    """The items that it has no prediction for, which count as wrong."""


def panel_items(project: Project) -> QuerySet[Item]:
    return Item.objects.filter(project=project, proposed__isnull=False)


def suspects_of(project: Project) -> Iterator[Suspect]:
    """The labels that the verify flow flagged, worst first. Another flow's run has none."""
    if project.run is None or "verify" not in project.run.figures:
        return
    imported = standing_findings(project).filter(item__source=Source.IMPORT)
    rows = imported.values_list("item", "doubted", "proposed", "item__draw")
    for item_id, doubted_id, proposed_id, draw in rows:
        if (proposed := project.successors[proposed_id]) != doubted_id:
            yield Suspect(item_id, proposed, draw)


def findings_of(project: Project) -> Findings:
    """What the panel found. An expert's label takes the place of its verdict."""
    verdicts: Counter[str] = Counter()
    sampled: Counter[bool] = Counter()
    reasons: Counter[str] = Counter()
    confirmed = 0
    groups = panel_items(project).values_list("verdict", "is_sampled", "reason", "label", "given")
    for verdict, is_sampled, reason, label_id, given_id, count in groups.annotate(count=Count("*")):
        reasons[reason] += count
        if reason == Reason.VERDICT:
            verdicts[verdict] += count
        elif reason == Reason.EXPERT and label_id == given_id:
            confirmed += count
        if is_sampled and reason in (Reason.VERDICT, Reason.EXPERT):
            sampled[label_id != given_id] += count
    counters = counters_of(project)
    labeled = counters.count_items(lambda each: each.given)
    by_experts = counters.count_items(
        lambda each: each.given and each.source == Source.EXPERT and each.label != each.given
    )
    unseated = standing_findings(project).filter(item__proposed=None, item__source=Source.IMPORT)
    beyond = unseated.count() if labeled else 0
    votes = Review.objects.filter(item__in=panel_items(project), kind=Review.Kind.PANEL)
    reviews = votes.filter(counts=True).count() + sum(
        count * (group.slots - group.reviews)
        for group, count in counters.groups.items()
        if group.reason == Reason.WITH_PANEL
    )
    return Findings(
        labels=labeled,
        flags=reasons.total() + beyond,
        with_panel=reasons.total(),
        reviews=reviews,
        reviews_for_all=reviews + beyond * project.panel_size,
        waiting=reasons[Reason.WITH_PANEL],
        undecided=reasons[Reason.PANEL_CLOSED],
        verdicts=[(each, verdicts[each]) for each in Verdict],
        by_experts=by_experts,
        confirmed=confirmed,
        errors=verdicts.total() - verdicts[Verdict.NON_ERROR] + by_experts,
        in_sample=Proportion(sampled[True], sampled.total()).share,
        unchecked=beyond + reasons[Reason.WITH_PANEL] + reasons[Reason.PANEL_CLOSED],
    )


def corrected_set(project: Project) -> QuerySet[Item]:
    return items_of(project).filter(state=State.FINAL, given__isnull=False)


def uploaded_models(project: Project) -> QuerySet[ComparedModel]:
    """Every upload of every model, oldest first."""
    return ComparedModel.objects.filter(
        imported_in__project=project,
        imported_in__state__in=[Import.State.APPLYING, Import.State.DONE],
    ).order_by("id")


def uploaded_model_of(project: Project, model_id: int) -> ComparedModel:
    model = uploaded_models(project).filter(pk=model_id).first()
    return require_found(model, f"The project has no uploaded model {model_id}.")


def rankings_of(project: Project) -> tuple[list[ScoredModel], Rankings]:
    """Score each model's latest predictions on the corrected set."""
    models = {each.name: each for each in uploaded_models(project)}
    counts = {"all": Count("*"), "sound": Count("id", filter=Q(label=F("given")))}
    if not models or not (sizes := corrected_set(project).aggregate(**counts))["all"]:
        return [], rank_models(0, 0, {}, {}, {})
    predictions = Prediction.objects.filter(
        contender__in=models.values(), item__state=State.FINAL, item__given__isnull=False
    )
    answered, on_sound, on_wrong, on_corrections = (dict.fromkeys(models, 0) for _ in range(4))
    groups = predictions.values_list("contender__name", "label", "item__given", "item__label")
    for name, predicted, given, label, count in groups.annotate(count=Count("*")):
        answered[name] += count
        if project.successors[predicted] == label:
            (on_sound if given == label else on_corrections)[name] += count
        elif project.successors[predicted] == given:
            on_wrong[name] += count
    total, n_sound = sizes["all"], sizes["sound"]
    scored = [ScoredModel(each.pk, name, total - answered[name]) for name, each in models.items()]
    return scored, rank_models(n_sound, total - n_sound, on_sound, on_wrong, on_corrections)
