"""Choosing alpha, beta and theta from noisy labels alone, with "no pruning" as an answer.

Noise makes the comparison shaky, and pruning can do great harm, so a setting must win by a
clear margin.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pruning.arrays import Floats, Ints, Matrix, deal_folds, pick
from pruning.loss_correction import corrected_agreement
from pruning.rounds import PrunedBoosting, Setting, boosted_probabilities

FOLDS = 3
MAX_ROWS = 6000
ALPHAS = (0.1, 0.3, 0.6, 1.0)
BETAS = (0.1, 0.4)
# Of the seven settings that are tried, one then wins by luck about once in a hundred searches.
STANDARD_ERRORS = 3.0


@dataclass(frozen=True)
class Trial:
    setting: Setting
    accuracy: float
    """On held-out noisy labels."""
    gain: float
    """In that accuracy over no pruning, corrected for uneven noise."""
    standard_error: float
    """Of the gain, paired by row."""

    @property
    def helps(self) -> bool:
        return self.gain > STANDARD_ERRORS * self.standard_error


def search(
    X: Matrix,
    labels: Ints,
    prepare: Callable[[Matrix, Ints], PrunedBoosting],
    fixed: dict[str, float],
    seed: int,
) -> tuple[Setting, list[Trial]]:
    """The setting to use and all that were tried. It varies one parameter at a time."""
    sample = np.random.default_rng(seed).permutation(len(labels))[:MAX_ROWS]
    X, labels = X[sample], labels[sample]
    folds = deal_folds(labels, FOLDS, seed)
    parts = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    splits = [
        (X[held], prepare(X[folds != fold], labels[folds != fold]))
        for fold, held in enumerate(parts)
    ]
    labels = labels[np.concatenate(parts)]

    def held_out(setting: Setting) -> Floats:
        return np.vstack(
            [boosted_probabilities(each.boost(setting)[0], rows) for rows, each in splits]
        )

    plain = held_out(Setting(0, 0, 0))
    credit = corrected_agreement(labels, plain)
    trials: dict[Setting, Trial] = {}

    def tried(setting: Setting) -> Trial:
        if setting not in trials:
            answers = (held_out(setting) if setting.alpha or setting.beta else plain).argmax(axis=1)
            gains = pick(credit, answers) - pick(credit, plain.argmax(axis=1))
            spread = float(gains.std() / np.sqrt(len(gains)))
            accuracy = float(np.mean(answers == labels))
            trials[setting] = Trial(setting, accuracy, float(gains.mean()), spread)
        return trials[setting]

    least = Setting(0.0, 0.0, 0.0)._replace(**fixed)
    best = tried(least)
    # Training accuracy passes the held-out accuracy when the trees start to memorise the noise.
    late = float(np.mean(plain.argmax(axis=1) == labels))
    for name, values in (("alpha", ALPHAS), ("beta", BETAS), ("theta", (late,))):
        if name not in fixed:
            rivals = [tried(best.setting._replace(**{name: value})) for value in values]
            best = max([best, *rivals], key=lambda trial: trial.gain)
    is_forced = least.alpha or least.beta
    return best.setting if best.helps or is_forced else least, list(trials.values())
