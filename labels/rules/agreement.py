from collections import Counter
from collections.abc import Iterable, Sequence


def krippendorff_alpha(items: Iterable[Sequence[int]]) -> float | None:
    """Agreement on unordered classes, from each item's answers: 1 is full, and 0 is chance. None if
    the items with two answers or more do not use two classes."""
    totals: Counter[int] = Counter()
    disagreement = 0.0
    for answers in items:
        if len(answers) > 1:
            counts = Counter(answers)
            totals += counts
            disagreement += _unlike_pairs(counts) / (len(answers) - 1)
    if len(totals) < 2:
        return None
    return 1 - disagreement * (totals.total() - 1) / _unlike_pairs(totals)


def _unlike_pairs(counts: Counter[int]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())
