"""How likely each class is for one item, from numbers that a run stored."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

SCORE_FLOOR = 1e-6
# The least suspicion of a flag: finding one wrong label is worth up to ten of an expert's looks.
FLAG_THRESHOLD = 0.1

Probabilities = Mapping[int, float]
"""Each class's probability."""


class Vote(NamedTuple):
    reviewer: int
    answer: int


@dataclass(frozen=True, slots=True)
class Weights:
    """How far a run found the model, the team and the imported labels to be trustworthy.

    Classes are positions 0..K-1. A confusion matrix is indexed [true class][answer], and
    neither it nor the prior holds a zero.
    """

    prior: Sequence[float]
    score_weight: float
    """The power that the model's scores are raised to: 0 for a useless model."""
    score_offsets: Sequence[float]
    """Added to each class's weighted log score. With a useless model, the log of the prior."""
    review_confusion: Sequence[Sequence[float]]
    import_confusion: Sequence[Sequence[float]]
    damping: float = 1.0
    """The power that a label's odds are raised to, because people err together on hard items."""
    shared_error: float = 0.0
    """The share of items that mislead everybody, which no number of reviews would show."""

    @property
    def team_accuracy(self) -> float:
        return sum(share * self.review_confusion[at][at] for at, share in enumerate(self.prior))

    def error_chance(self, doubt: float) -> float:
        """The chance that a label is wrong, given that chance under independent mistakes."""
        wrong, right = math.pow(doubt, self.damping), math.pow(max(1 - doubt, 0), self.damping)
        reach = 1 - self.shared_error - self.shared_error / (len(self.prior) - 1)
        return self.shared_error + reach * wrong / (wrong + right)


class Skill(NamedTuple):
    """One reviewer's part of a run's weights."""

    accuracy: float
    confusion: Sequence[float]
    """[true class][answer] in one flat row. Empty where the classes are too many to store it."""


class PosteriorModel:
    """Applies Bayes' rule with a run's weights. `pruning.posterior` does so for arrays."""

    def __init__(
        self, weights: Weights, classes: Sequence[int], skills: Mapping[int, Skill]
    ) -> None:
        self.weights = weights
        self._classes = classes
        self._positions = {key: at for at, key in enumerate(classes)}
        self._skills = skills
        self._logs: dict[Vote, list[float]] = {}

    @property
    def shares(self) -> Probabilities:
        return dict(zip(self._classes, self.weights.prior, strict=True))

    def posterior(
        self, scores: Sequence[float] | None, votes: Iterable[Vote], given: int | None = None
    ) -> Probabilities | None:
        """Combine an item's scores, reviews and imported label. None if a class is too new."""
        weights = self.weights
        try:
            terms = [self._logs_of(vote) for vote in votes]
            if given is not None:
                at = self._positions[given]
                terms.append([math.log(row[at]) for row in weights.import_confusion])
        except KeyError:
            return None
        if scores:
            power = weights.score_weight
            terms.append([power * math.log(max(score, SCORE_FLOOR)) for score in scores])
            terms.append(list(weights.score_offsets))
        else:
            terms.append([math.log(share) for share in weights.prior])
        logs = list(map(sum, zip(*terms, strict=True)))
        top = max(logs)
        odds = [math.exp(log - top) for log in logs]
        total = sum(odds)
        return {key: odd / total for key, odd in zip(self._classes, odds, strict=True)}

    def suspicion(self, posterior: Probabilities | None, label: int) -> float | None:
        """The probability that the label is wrong, or None where the run cannot tell."""
        if posterior is None or label not in posterior:
            return None
        # Adding up the other classes keeps the order of values that 1 - p would round to zero.
        doubt = sum(chance for key, chance in posterior.items() if key != label)
        return float(f"{self.weights.error_chance(doubt):.9g}")

    def outvoted_rate(self, reviewer: int) -> float:
        """How often a reviewer should be outvoted: they err, or both of the others do."""
        team, skill = self.weights.team_accuracy, self._skills.get(reviewer)
        return 1 - (skill.accuracy if skill else team) + (1 - team) ** 2

    def _logs_of(self, vote: Vote) -> list[float]:
        if vote not in self._logs:
            self._logs[vote] = [math.log(chance) for chance in self._chances_of(vote)]
        return self._logs[vote]

    def _chances_of(self, vote: Vote) -> Sequence[float]:
        """The chance that this reviewer gives this answer, under each true class."""
        answer, skill = self._positions[vote.answer], self._skills.get(vote.reviewer)
        if skill and skill.confusion:
            return skill.confusion[answer :: len(self._classes)]
        team = [row[answer] for row in self.weights.review_confusion]
        if skill is None:
            return team
        error_ratio = (1 - skill.accuracy) / (1 - self.weights.team_accuracy)
        chances = [chance * error_ratio for chance in team]
        chances[answer] = max(1 - (1 - team[answer]) * error_ratio, 1 / len(team))
        return chances
