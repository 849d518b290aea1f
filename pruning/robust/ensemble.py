"""Fitting the candidates, their blend and the flip rates in turn."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from pruning.arrays import Floats, Matrix
from pruning.posterior import softmax
from pruning.robust.base import CandidateModel, TrainingSet, even_transitions
from pruning.robust.blending import Blend, anchor_transitions, fit_blends, is_sound
from pruning.robust.splits import Splits

MOST_PASSES = 5
SETTLED_CHANGE = 0.03
BOLD_CHANGE = 0.25
# A blend's loss flatters it: its settings, weights and rates were chosen on those very rows.
# Like the BIC, the charge is half the log of the rows for each of about four free numbers.
FREE_NUMBERS = 4
NEGLIGIBLE_SHARE = 0.01


class Ensemble:
    def __init__(
        self,
        data: TrainingSet,
        kinds: Sequence[type[CandidateModel]],
        *,
        try_splits: bool,
        most_passes: int = MOST_PASSES,
    ) -> None:
        models, held, (blend, *_) = _best_pass(data, kinds, most_passes)
        used = np.flatnonzero(blend.weights)
        self.models = [models[at] for at in used]
        self.blend = replace(blend, weights=blend.weights[used])
        self.influences = [float(blend.weights[at] * held[at].std()) for at in used]
        self.transitions = blend.transitions
        self.splits, self.splits_share = None, 0.0
        if try_splits and Splits.suits(data):
            to_beat = blend.loss + FREE_NUMBERS / 2 * np.log(data.votes[:, data.held].sum())
            splits = Splits(data)
            if (share := float(expit(to_beat - splits.loss))) > NEGLIGIBLE_SHARE:
                self.splits, self.splits_share = splits, share
                even = even_transitions(2, splits.flip_rate)
                self.transitions = (1 - share) * blend.transitions + share * even

    def probabilities(self, X: Matrix) -> Floats:
        logits = np.tile(self.blend.offsets[:, None], X.shape[0])
        if self.models:
            logits = self.blend.logits([model.logits(X) for model in self.models])
        probs = softmax(logits)
        if self.splits:
            probs += self.splits_share * (self.splits.probabilities(X) - probs)
        return probs

    def share_of(self, name: str) -> float:
        named = zip(self.models, self.influences, strict=True)
        own = sum(influence for model, influence in named if model.name == name)
        return (1 - self.splits_share) * own / (sum(self.influences) or 1)

    def summary(self) -> list[dict[str, object]]:
        parts: list[dict[str, object]] = [
            {
                "name": model.name,
                "setting": float(model.setting),
                "share": self.share_of(model.name),
            }
            for model in self.models
        ]
        if self.splits:
            parts.append({"name": self.splits.name, "setting": None, "share": self.splits_share})
        return parts


class _Pass(NamedTuple):
    models: list[CandidateModel]
    held: list[Floats]
    blends: list[Blend]


def _best_pass(data: TrainingSet, kinds: Sequence[type[CandidateModel]], most_passes: int) -> _Pass:
    """Fit the candidates under the flip rates that the best pass so far suggests.

    Its second suggestion gets a turn too, and so do the surest rows' rates if they are far from
    both. Candidates that were fitted under the wrong rates have learned the noise, which hides
    how much better the right rates are.
    """
    models = [kind() for kind in kinds]
    held = [model.fit(data) for model in models]
    votes = data.votes[:, data.held]
    best, tried = _Pass(models, held, fit_blends(held, votes)), [data.transitions]
    first = best.blends[0]
    bold = [anchor_transitions(softmax(first.logits(held)), votes)] if len(best.blends) > 1 else []
    if bold and np.abs(bold[0] - first.transitions).max() < BOLD_CHANGE:
        bold = []
    while len(tried) < most_passes:
        suggestions = (
            transitions
            for transitions in [*(blend.transitions for blend in best.blends), *bold]
            if is_sound(transitions)
            and all(np.abs(transitions - earlier).max() > SETTLED_CHANGE for earlier in tried)
        )
        if (transitions := next(suggestions, None)) is None:
            break
        tried.append(transitions)
        data = replace(data, transitions=transitions)
        models, held = list(best.models), list(best.held)
        for at, kind in enumerate(kinds):
            # Fitting again seldom helps a candidate that the blend has no use for at all.
            is_used = at == 0 or any(blend.weights[at] for blend in best.blends)
            if kind.uses_transitions and is_used:
                models[at] = kind()
                held[at] = models[at].fit(data)
        latest = _Pass(models, held, fit_blends(held, votes))
        best = min(latest, best, key=lambda each: each.blends[0].loss)
    return best
