"""The experts' random sample of final labels, and what a share measured on a sample is worth."""

import math
from typing import NamedTuple

# The normal quantile of a 95% interval.
Z = 1.96
USUAL_CHECKS = 50


class Share(NamedTuple):
    value: float
    low: float
    high: float


class Proportion(NamedTuple):
    """How many cases of a sample were hits, and how many more wait for an answer."""

    hits: int
    cases: int
    waiting: int = 0

    @property
    def share(self) -> Share | None:
        return share_with_interval(self.hits / self.cases, self.cases) if self.cases else None


def share_with_interval(value: float, cases: float) -> Share:
    """Wilson's 95% interval, which stays sound for few cases and for shares near 0 or 1."""
    total = cases + Z**2
    centre = (value * cases + Z**2 / 2) / total
    reach = Z * math.sqrt(cases * value * (1 - value) + Z**2 / 4) / total
    return Share(value, max(centre - reach, 0.0), min(centre + reach, 1.0))


def sample_size(labels: int, most: int) -> int:
    """How many of a class's labels the experts check. A higher limit raises it for all."""
    return min(math.ceil(math.sqrt(labels) * max(most / USUAL_CHECKS, 1)), most, labels)


def sample_key(draw: float) -> float:
    """An item's rank in the sample, which holds the lowest keys of each class and so stays fair as
    labels arrive. It uses the draw's later digits, because the first ones chose the audit."""
    return draw * 2**20 % 1
