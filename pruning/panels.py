"""What a panel's votes on a flagged label come to (Northcutt, Athalye and Mueller 2021)."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from pruning.arrays import Ints, check_classes

LEFT_OUT = -1
# In order: the first choice with a majority decides.
_VERDICTS = {
    "given": "non_error",
    "proposed": "correctable",
    "both": "multi_label",
    "neither": "neither",
}
_NO_MAJORITY = "non_agreement"


def panel_verdict(counts: Mapping[str, int], panel_size: int = 5) -> str:
    """From the votes for `given`, `proposed`, `both` and `neither`. A missing one has none.

    A verdict needs a majority of the whole panel, however many of it have voted.
    """
    counts = dict(counts)
    if unknown := sorted(map(repr, counts.keys() - _VERDICTS.keys())):
        raise ValueError(f"A panel votes for {', '.join(_VERDICTS)}, not for {', '.join(unknown)}.")
    if not all(count >= 0 for count in counts.values()):
        raise ValueError(f"Counts of votes cannot be negative or NaN: {counts}.")
    half = panel_size / 2
    winners = (verdict for choice, verdict in _VERDICTS.items() if counts.get(choice, 0) > half)
    return next(winners, _NO_MAJORITY)


def correct_labels(given: ArrayLike, proposed: ArrayLike, verdicts: Mapping[int, str]) -> Ints:
    """The corrected set, from verdicts by row. A row that has no single right label gets -1."""
    labels, proposals = (
        check_classes(given, "given"),
        check_classes(proposed, "proposed", lowest=-1),
    )
    if len(labels) != len(proposals):
        raise ValueError(f"There are {len(labels)} given labels, but {len(proposals)} proposed.")
    corrected = np.array(labels)
    if not hasattr(verdicts, "items"):
        raise ValueError("verdicts must map each reviewed row's position to its verdict.")
    for row, verdict in verdicts.items():
        if not 0 <= row < len(labels):
            raise ValueError(f"There is a verdict for row {row}, but only {len(labels)} rows.")
        if verdict not in (*_VERDICTS.values(), _NO_MAJORITY):
            raise ValueError(f"{verdict!r}, for row {row}, is not a verdict.")
        if verdict != "non_error":
            corrected[row] = proposals[row] if verdict == "correctable" else LEFT_OUT
    return corrected
