"""The verdict of a panel on a flagged label (Northcutt et al. 2021). It needs no NumPy."""

from collections.abc import Mapping

# In order: the first choice with a majority decides.
VERDICTS = {
    "given": "non_error",
    "proposed": "correctable",
    "both": "multi_label",
    "neither": "neither",
}
NO_MAJORITY = "non_agreement"


def panel_verdict(counts: Mapping[str, int], panel_size: int = 5) -> str:
    """Decide from the numbers of votes for `given`, `proposed`, `both` and `neither`.

    A verdict needs a majority of the whole panel, however many of it have voted.
    """
    counts = dict(counts)
    if unknown := sorted(map(repr, counts.keys() - VERDICTS.keys())):
        raise ValueError(f"A panel votes for {', '.join(VERDICTS)}, not for {', '.join(unknown)}.")
    if not all(count >= 0 for count in counts.values()):
        raise ValueError(f"Counts of votes cannot be negative or NaN: {counts}.")
    half = panel_size / 2
    winners = (verdict for choice, verdict in VERDICTS.items() if counts.get(choice, 0) > half)
    return next(winners, NO_MAJORITY)
