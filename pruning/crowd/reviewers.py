"""Each reviewer's confusion matrix, learned from few votes by leaning on the team.

A reviewer's skill lies on a path from guessing by habit, through the team's matrix, to never
erring. The team's spread along it is learned too, so alike reviewers share their evidence, and a
guesser among good ones stands out after a few votes. Their own counts then adjust that matrix, by
as much as held-out votes support.

No vote is evidence for its own weight: as in belief propagation, every vote is weighed by what the
other votes say of its item and of its reviewer. Plain EM lets a lone vote confirm itself.
"""

import numpy as np

from pruning.arrays import Floats, Ints
from pruning.crowd.votes import Votes
from pruning.posterior import softmax

# 0 guesses, 1 is the team, and 2 would never err.
SKILLS = np.array([0, 0.25, 0.5, 0.75, 1, 1.2, 1.4, 1.6, 1.75], dtype=np.float32)
# Guessing, the team's matrix and the right answer, mixed for each skill.
MIXES = np.array([(1 - SKILLS).clip(0), 1 - np.abs(SKILLS - 1), (SKILLS - 1).clip(0)])
FIRST_SPREAD = softmax(-np.square(SKILLS - 1) / 2)
PSEUDO_REVIEWERS = 4.0
# A reviewer's guesses follow their own answers, and this many of the team's.
PSEUDO_GUESSES = 2.0
# Before any evidence, the team guesses this often. This prior counts for so many answers a class.
GUESS_RATE = 0.3
PSEUDO_ANSWERS = 10.0
# Dirichlet concentrations to try: so many of a reviewer's votes on a class weigh as their skill.
CONCENTRATIONS = (2.0, 5.0, 10.0, 20.0, 50.0, 200.0)
USUAL_CONCENTRATION = 20.0
CONCENTRATION_SAMPLE = 10_000
# Each step keeps this much of the last one's weights, or neighbours would swing in turn.
DAMPING = 0.25


class Reviewers:
    def __init__(self, votes: Votes, team: Floats | None) -> None:
        self.votes = votes
        shares = np.bincount(votes.answers, minlength=votes.n_classes) + 0.5
        self.guesses = (shares / shares.sum()).astype(np.float32)
        # Even guesses would outnumber a rare class, and so explain all of its labels away.
        self.prior_confusion = (1 - GUESS_RATE) * np.eye(len(shares)) + GUESS_RATE * self.guesses
        self.team = (self.prior_confusion if team is None else team).astype(np.float32)
        self.spread = FIRST_SPREAD[:, None]
        """Skills x reviewers: how likely each skill is, before the reviewer's own votes."""
        activity = np.log(votes.by_reviewer.lengths + 1).round(1)
        levels, self._level = np.unique(activity, return_inverse=True)
        self._closeness = np.exp(-np.square(activity[:, None] - levels) / 2, dtype=np.float32)
        self.concentration = USUAL_CONCENTRATION
        self.likelihoods = self.team.take(votes.answers, axis=1)
        """Classes x votes: the chance of each vote, were that its item's class."""
        self._is_answer = votes.answers == np.arange(len(shares))[:, None]
        given = votes.by_habit.lengths + PSEUDO_GUESSES * self.guesses[votes.habit_answers]
        self._turns = votes.by_reviewer.lengths + PSEUDO_GUESSES
        self._guessed = votes.by_habit.spread(given - 1) / votes.by_reviewer.spread(self._turns - 1)
        self._guessed = self._guessed.astype(np.float32)

    def learn(self, posterior: Floats) -> None:
        """Take one step of the fit, given the posterior as classes x items."""
        votes = self.votes
        probs = posterior.take(votes.items, axis=1)
        others = probs / self.likelihoods
        others /= others.sum(axis=0)

        self.habits = votes.by_habit.sum(probs)
        self.totals = votes.by_reviewer.sum(probs)
        pooled = np.array(
            [np.bincount(votes.habit_answers, row, len(probs)) for row in self.habits]
        )
        pooled += PSEUDO_ANSWERS * self.prior_confusion
        self.team = (pooled / pooled.sum(axis=1, keepdims=True)).astype(np.float32)

        expected = self._learn_skills(others)
        seen = (votes.by_habit.spread(self.habits) - probs).clip(0)
        chances = (votes.by_reviewer.spread(self.totals) - probs).clip(0)
        self._choose_concentration(others, expected, seen, chances)
        latest = (seen + self.concentration * expected) / (chances + self.concentration)
        self.likelihoods = DAMPING * self.likelihoods + (1 - DAMPING) * latest
        self._others = others

    def columns(self) -> Floats:
        """The chance of each habit's answer under each true class, as classes x habits."""
        votes = self.votes
        return self._chances(
            votes.habit_rows, votes.habit_answers, votes.by_habit.lengths, self.habits
        )

    def confusion_of(self, reviewer: int) -> Floats:
        """The reviewer's matrix, [true class][answer]. Somebody with no votes gets the team's."""
        votes = self.votes
        row = np.searchsorted(votes.by_reviewer.keys, reviewer)
        if reviewer not in votes.by_reviewer.keys[row : row + 1]:
            return self.team.astype(float)
        own = slice(*np.searchsorted(votes.habit_rows, [row, row + 1]))
        given, counts = np.zeros(votes.n_classes, dtype=int), np.zeros(self.team.shape)
        given[votes.habit_answers[own]] = votes.by_habit.lengths[own]
        counts[:, votes.habit_answers[own]] = self.habits[:, own]
        chances = self._chances(np.array([row]), np.arange(votes.n_classes), given, counts)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def accuracies(self, prior: Floats) -> tuple[Floats, Floats]:
        """Each reviewer's accuracy, and how many answers of known truth would tell as much."""
        votes = self.votes
        accuracy = np.full(votes.n_reviewers, prior @ self.team.diagonal())
        evidence = np.zeros(votes.n_reviewers)
        if not len(votes):
            return accuracy, evidence
        keys = votes.by_reviewer.keys
        accuracy[keys] = [prior @ self.confusion_of(key).diagonal() for key in keys]

        own = votes.by_reviewer.spread(accuracy[keys])
        told = _information(self._others, own)
        # The classes' shares alone tell nothing, since they were learned from these very votes.
        untold = votes.by_reviewer.spread(_information(prior[:, None], accuracy[keys]))
        evidence[keys] = votes.by_reviewer.sum((told - untold) / (1 - untold + 1e-9)).clip(0)
        return accuracy, evidence

    def _learn_skills(self, others: Floats) -> Floats:
        """Update the skills, and predict each vote by class from its reviewer's other votes."""
        by_reviewer = self.votes.by_reviewer
        team = self.team.take(self.votes.answers, axis=1)
        ways = [self._guessed, (others * team).sum(axis=0), (others * self._is_answer).sum(axis=0)]
        chances = MIXES.T @ np.array(ways)
        skills = softmax(by_reviewer.sum(np.log(chances)) + np.log(self.spread))
        self.mixes = MIXES @ skills
        everybody = skills.sum(axis=1) + PSEUDO_REVIEWERS * FIRST_SPREAD
        # Those who answer a few and those who answer thousands are often different people.
        spread = (
            skills @ self._closeness + PSEUDO_REVIEWERS * (everybody / everybody.sum())[:, None]
        )
        self.spread = (spread / spread.sum(axis=0))[:, self._level]

        # Tiny values would be slow in single precision.
        mixes = MIXES @ (by_reviewer.spread(skills.clip(1e-12)) / chances)
        mixes /= mixes.sum(axis=0)
        return np.asarray(mixes[0] * self._guessed + mixes[1] * team + mixes[2] * self._is_answer)

    def _chances(self, rows: Ints, answers: Ints, given: Ints, counts: Floats) -> Floats:
        """Each answer's chance by class, from its reviewer's counts in all and by class."""
        mixes = self.mixes[:, rows]
        guessed = (given + PSEUDO_GUESSES * self.guesses[answers]) / self._turns[rows]
        is_answer = answers == np.arange(len(self.team))[:, None]
        expected = mixes[0] * guessed + mixes[1] * self.team[:, answers] + mixes[2] * is_answer
        totals = self.totals[:, rows] + self.concentration
        return np.asarray((counts + self.concentration * expected) / totals)

    def _choose_concentration(self, *parts: Floats) -> None:
        step = -(-len(self.votes) // CONCENTRATION_SAMPLE)
        others, expected, seen, chances = (np.ascontiguousarray(each[:, ::step]) for each in parts)

        def support(concentration: float) -> float:
            likelihoods = (seen + concentration * expected) / (chances + concentration)
            fit = np.log((others * likelihoods).sum(axis=0)).sum(dtype=float)
            return float(fit - 2 * np.log(concentration / USUAL_CONCENTRATION) ** 2)

        self.concentration = max(CONCENTRATIONS, key=support)


def _information(probs: Floats, accuracy: Floats) -> Floats:
    """A vote's expected Fisher information on its reviewer's accuracy. A checked one has 1."""
    wrong = (1 - probs) / (len(probs) - 1)
    chances = accuracy * probs + (1 - accuracy) * wrong
    return np.asarray((np.square(probs - wrong) / chances).sum(axis=0) * accuracy * (1 - accuracy))
