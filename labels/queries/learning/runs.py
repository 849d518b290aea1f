"""What a run found, for its page and for the Classes page."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count

from labels.models import Flag, Item, Project, Run
from labels.queries.access import items_of, require_found
from labels.rules.sampling import Proportion

MOST_CLASSES_IN_A_MATRIX = 20


class NoiseMatrix(NamedTuple):
    classes: list[str]
    rows: list[tuple[str, list[float]]]
    """For each true class, the chance of each answer."""
    is_of_reviews: bool
    left_out: int


class ConfusedPair(NamedTuple):
    one: str
    other: str
    items: int
    examples: list[Item]


def run_of(project: Project, run_id: int) -> Run:
    run = project.runs.filter(pk=run_id).first()
    return require_found(run, f"The project has no run {run_id}.")


def noise_matrix_of(project: Project, run: Run) -> NoiseMatrix | None:
    """The run's noise matrix. Of many classes, it shows those with the most errors."""
    if not run.weights:
        return None
    is_of_reviews = run.figures.get("reviewed", True)
    matrix = run.weights["review_confusion" if is_of_reviews else "import_confusion"]
    prior, names = run.weights["prior"], {each.pk: each.name for each in project.all_classes}
    worst = sorted(range(len(prior)), key=lambda at: prior[at] * (matrix[at][at] - 1))
    shown = sorted(worst[:MOST_CLASSES_IN_A_MATRIX])
    classes = [names[run.class_ids[at]] for at in shown]
    rows = [[matrix[true][answer] for answer in shown] for true in shown]
    return NoiseMatrix(
        classes, list(zip(classes, rows, strict=True)), is_of_reviews, len(prior) - len(shown)
    )


def overturns_of(project: Project) -> list[tuple[str, Proportion]]:
    """How often the experts overturned a flagged label of each class, in all runs so far."""
    names = project.class_names
    counts: Counter[tuple[str, str]] = Counter()
    flags = Flag.objects.filter(project=project).values_list("label", "state")
    for label_id, state, count in flags.annotate(count=Count("*")):
        counts[names[label_id], state] += count
    rows = []
    for name in (each.name for each in project.classes):
        overturned, waiting = counts[name, Flag.State.OVERTURNED], counts[name, Flag.State.OPEN]
        answered = overturned + counts[name, Flag.State.CONFIRMED]
        if answered or waiting:
            rows.append((name, Proportion(overturned, answered, waiting)))
    return rows


def confused_pairs_of(project: Project) -> list[ConfusedPair]:
    pairs = project.run.figures.get("confused", []) if project.run else []
    names = project.class_names
    items = items_of(project).in_bulk([key for *_, examples in pairs for key in examples])
    return [
        ConfusedPair(
            names[one], names[other], count, [items[key] for key in examples if key in items]
        )
        for one, other, count, examples in pairs
        if names[one] != names[other]
    ]
