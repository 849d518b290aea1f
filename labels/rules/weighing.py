"""The adaptive flow's view of one item: its best answer, and how much doubt is left."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from labels.rules.confidence import Probabilities

# At this doubt a label is final, whatever is left of the budget.
CONFIDENT = 0.003


class Weighed(NamedTuple):
    label: int
    doubt: float
    """The chance of an error, in which missing a rare class counts for more."""
    is_tied: bool
    """The two commonest answers were given equally often."""


def weigh(
    answers: Sequence[int], posterior: Probabilities | None, shares: Probabilities | None
) -> Weighed:
    """Choose the best answer. Without a posterior, every answer counts the same."""
    (leader, votes), *others = Counter(answers).most_common(2)
    lead = votes - (others[0][1] if others else 0)
    if posterior is None or shares is None:
        return Weighed(leader, 0.5 / (1 + lead), not lead)
    stakes = {
        key: chance * _error_cost(shares[key], len(shares)) for key, chance in posterior.items()
    }
    # Only an answer that somebody gave can be the label.
    label = max(answers, key=stakes.__getitem__)
    return Weighed(label, sum(stakes.values()) - stakes[label], not lead)


def _error_cost(share: float, n_classes: int) -> float:
    """The cost of missing a class. With equal costs, a rare class would be given up."""
    return math.sqrt(max(1.0, 0.5 / (n_classes * share)))
