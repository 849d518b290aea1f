"""What a replay cost and, where the truth is known, how often it erred."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from labels.replay.recording import Recording
from labels.replay.simulation import Simulation
from labels.rules.enums import State
from labels.rules.reasons import Reason, Route

MOST_CLASSES_LISTED = 20


class ReplayRow(NamedTuple):
    id: str
    label: str | None
    reviews: int


def rows_of(recording: Recording, simulation: Simulation) -> list[ReplayRow]:
    classes = recording.content.classes
    return [
        ReplayRow(item_id, None if each.label is None else classes[each.label], len(each.votes))
        for item_id, each in zip(recording.ids, simulation.items, strict=True)
    ]


def cost_lines(simulation: Simulation) -> list[str]:
    items = simulation.items
    reasons = Counter(each.outcome.reason for each in items)
    ran_out = sum(bool(each.votes) and each.outcome.state is State.OPEN for each in items)
    counts = {
        "Items with no vote at all": sum(not each.votes for each in items),
        "Items whose votes ran out": ran_out + reasons[Reason.EXHAUSTED],
        "Ties that an expert would settle": reasons[Reason.TIE],
        "First answers that the gate kept": reasons[Route.KEPT],
        "Times that the audit closed the gate": simulation.failed_audits,
    }
    cost = simulation.reviews / len(items)
    return [
        f"Reviews per item: {cost:.3f} ({simulation.reviews:,} in all)",
        *(f"{what}: {count:,}" for what, count in counts.items() if count),
    ]


def error_lines(rows: Sequence[ReplayRow], truth: Mapping[str, str]) -> list[str]:
    """Report the labels' errors. An item with no label counts as wrong."""
    sizes: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    for row in rows:
        if row.id in truth:
            sizes[truth[row.id]] += 1
            errors[truth[row.id]] += row.label != truth[row.id]
    if not sizes:
        return ["truth.csv has none of the items' ids, so the error is unknown."]
    lines = [
        f"Error: {errors.total() / sizes.total():.4f} ({errors.total():,} of {sizes.total():,})"
    ]
    if len(sizes) <= MOST_CLASSES_LISTED:
        lines += [
            f"  among true {name}: {errors[name] / size:.4f} ({errors[name]:,} of {size:,})"
            for name, size in sorted(sizes.items())
        ]
    return lines
