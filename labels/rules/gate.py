"""The gate: whether a first review stands, and the alarm that closes it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from labels.rules.confidence import PosteriorModel

# The fully reviewed items that the gate needs. A young project retrains after as many labels.
WARM_UP_ITEMS = 50
# The alarm rings once the recent audits are e**5, about 150, times likelier under a broken gate.
ALARM_LEVEL = 5.0
# An answer that scores below this is disputed: the run takes it to be wrong.
DISPUTED = 0.5
# An alarm listens for twice the expected rate, which makes no sense much above this.
HIGHEST_RATE = 0.4

Alarms = dict[str, float]
"""The running sums of CUSUM tests: for the team, for each reviewer and for the model."""


class Audit(NamedTuple):
    """What the gate made of a first answer, and what the full flow then did."""

    was_kept: bool
    was_disputed: bool
    is_overturned: bool
    is_outvoted: Mapping[int, bool]
    """For everybody who reviewed the item, whether its label is not their answer."""


@dataclass(frozen=True, slots=True)
class Gate:
    """What a run learned about first reviews."""

    thresholds: Mapping[int, float]
    """The score that an answer must reach to stand. A class without one never stands."""

    overturn_rate: float
    """The share of kept answers that the full flow is expected to overturn."""

    surprise_rate: float
    """The share of first answers that are expected to be disputed, and yet upheld."""

    def keeps(self, answer: int, score: float) -> bool:
        return score >= self.thresholds.get(answer, math.inf)

    def fails(self, audit: Audit, posterior_model: PosteriorModel, alarms: Alarms) -> bool:
        """Add the audit to the alarms, and say whether one rings. That clears them all.

        In a large team, one careless reviewer hardly moves the team's rate, but soon rings their
        own alarm, which also hears their second and third reviews. When a class's meaning shifts,
        the gate keeps only the few answers that follow the old one by mistake, but it disputes all
        the others.
        """
        steps = {"model": _step(self.surprise_rate, audit.was_disputed and not audit.is_overturned)}
        if audit.was_kept:
            steps["team"] = _step(self.overturn_rate, audit.is_overturned)
        for reviewer, is_outvoted in audit.is_outvoted.items():
            if (rate := posterior_model.outvoted_rate(reviewer)) <= HIGHEST_RATE:
                steps[str(reviewer)] = _step(rate, is_outvoted)
        for key, step in steps.items():
            if (level := alarms.pop(key, 0.0) + step) >= ALARM_LEVEL:
                alarms.clear()
                return True
            if level > 0:
                alarms[key] = level
        return False


def _step(rate: float, happened: bool) -> float:
    """The log likelihood ratio of a clearly higher rate against the expected one."""
    expected = min(max(rate, 0.01), HIGHEST_RATE)
    broken = max(2 * expected, expected + 0.06)
    return math.log(broken / expected if happened else (1 - broken) / (1 - expected))
