"""How many of today's labels are wrong: a run's estimate, corrected by the experts' sample.

Experts correct flagged labels first, so the error of the labels before correction says little
about those that are left. The labels are therefore split into strata, each with its own rate.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from labels.rules.sampling import Share, share_with_interval

# In the estimate, the run's own rate for a stratum counts as much as this many checks.
RUN_PSEUDO_COUNT = 10
# A run cannot see the mistakes that mislead everybody. So its range gives way to the sample's
# interval, and from this many checks on it has no part in it.
ENOUGH_CHECKS = 20


class CheckResult(NamedTuple):
    weight: float
    """How many labels it stands for."""
    is_wrong: bool


class Stratum(NamedTuple):
    """Labels that no expert has settled, and that are about equally likely to be wrong."""

    labels: float
    expected: Share | None
    """The run's rate of wrong labels, if there is a run."""
    checks: Sequence[CheckResult] | None = None
    """None where the sample is not drawn from these labels."""


def label_error(strata: Sequence[Stratum], labeled: int) -> Share:
    """Estimate the error among `labeled` labels. Those outside the strata count as right."""
    checks = [check for stratum in strata for check in stratum.checks or ()]
    trust = min(_effective_size(checks) / ENOUGH_CHECKS, 1)
    unknown = Share(_error_rate(checks), 0, 1)
    rates = [(each.labels, _rate_of(each, unknown, trust)) for each in strata if each.labels]
    value, low, high = (sum(size * rate[at] for size, rate in rates) for at in range(3))
    # The interval is for a count, so it ends on whole labels.
    low, high = math.floor(min(low, value)), math.ceil(round(max(high, value), 6))
    return Share(*(min(each / labeled, 1) for each in (value, low, high)))


def _rate_of(stratum: Stratum, unknown: Share, trust: float) -> Share:
    expected = stratum.expected or unknown
    if stratum.checks is None:
        return expected
    size = _effective_size(stratum.checks)
    # The labels that are left vary by chance, as the checked ones do.
    cases = size * stratum.labels / (size + stratum.labels)
    measured = share_with_interval(_error_rate(stratum.checks), cases)
    # With the continuity correction, since a sample's one or two errors may be all that there were.
    least = share_with_interval(max(measured.value - 0.5 / max(cases, 1), 0), cases).low
    return Share(
        (RUN_PSEUDO_COUNT * expected.value + size * measured.value) / (RUN_PSEUDO_COUNT + size),
        (1 - trust) * expected.low + trust * least,
        (1 - trust) * expected.high + trust * measured.high,
    )


def _error_rate(checks: Sequence[CheckResult]) -> float:
    wrong = sum(each.weight for each in checks if each.is_wrong)
    return wrong and wrong / sum(each.weight for each in checks)


def _effective_size(checks: Sequence[CheckResult]) -> float:
    """Kish's effective size. A sample that favours rare classes says less than its size."""
    squares = sum(each.weight**2 for each in checks)
    return squares and sum(each.weight for each in checks) ** 2 / squares
