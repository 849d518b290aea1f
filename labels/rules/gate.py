"""The gate: whether a first review stands, and the alarm that closes it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

# The alarm rings once the recent audits are e**5, about 150, times likelier under a broken gate.
ALARM_LEVEL = 5.0


@dataclass(frozen=True, slots=True)
class Gate:
    """What a run learned about first reviews."""

    thresholds: Mapping[int, float]
    """The score that an answer must reach to stand. A class without one never stands."""

    overturn_rate: float
    """The share of kept answers that the full flow is expected to overturn."""

    def keeps(self, answer: int, score: float) -> bool:
        return score >= self.thresholds.get(answer, math.inf)

    def alarm_step(self, *, overturned: bool) -> float:
        """One audited item's term in a CUSUM test of the expected rate against a clearly worse one.

        The caller keeps the running sum, never below zero, and compares it with ALARM_LEVEL.
        """
        expected = min(max(self.overturn_rate, 0.01), 0.4)
        broken = max(2 * expected, expected + 0.06)
        if overturned:
            return math.log(broken / expected)
        return math.log((1 - broken) / (1 - expected))
