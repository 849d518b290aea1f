"""Correcting a test set's labels, and scoring models on them (Northcutt et al. 2021)."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from pruning.arrays import Ints, check_classes
from pruning.panels import NO_MAJORITY, VERDICTS
from pruning.rankings import Rankings, rank_models

LEFT_OUT = -1


def correct_labels(given: ArrayLike, proposed: ArrayLike, verdicts: Mapping[int, str]) -> Ints:
    """Apply the verdicts, which are by row. A row that has no single right label gets -1."""
    labels = check_classes(given, "given")
    proposals = check_classes(proposed, "proposed", lowest=-1)
    if len(labels) != len(proposals):
        raise ValueError(f"There are {len(labels)} given labels, but {len(proposals)} proposed.")
    corrected = np.array(labels)
    if not hasattr(verdicts, "items"):
        raise ValueError("verdicts must map each reviewed row's position to its verdict.")
    for row, verdict in verdicts.items():
        if not 0 <= row < len(labels):
            raise ValueError(f"There is a verdict for row {row}, but only {len(labels)} rows.")
        if verdict not in (*VERDICTS.values(), NO_MAJORITY):
            raise ValueError(f"{verdict!r}, for row {row}, is not a verdict.")
        if verdict != "non_error":
            corrected[row] = proposals[row] if verdict == "correctable" else LEFT_OUT
    return corrected


def compare_rankings(
    predictions: Mapping[str, ArrayLike], given: ArrayLike, corrected: ArrayLike
) -> Rankings:
    """Rank models by their predicted classes. Rows whose corrected label is -1 are left out."""
    old, new = check_classes(given, "given"), check_classes(corrected, "corrected", lowest=LEFT_OUT)
    guesses = {name: check_classes(each, name) for name, each in predictions.items()}
    for name, each in [("corrected", new), *guesses.items()]:
        if len(each) != len(old):
            raise ValueError(f"There are {len(old)} given labels, but {name} has {len(each)}.")
    sound, wrong = new == old, (new != old) & (new != LEFT_OUT)
    if not (sound | wrong).any():
        raise ValueError("No row has a corrected label to compare with.")
    hits = (
        {name: int((each == labels)[rows].sum()) for name, each in guesses.items()}
        for labels, rows in [(new, sound), (old, wrong), (new, wrong)]
    )
    return rank_models(int(sound.sum()), int(wrong.sum()), *hits)
