"""A run applies Bayes' rule to arrays, and a request to one item in plain Python."""

import numpy as np
import pytest

from labels.rules.confidence import PosteriorModel, Vote, Weights
from labels.training.gate.first_answers import gate_scores
from pruning import Trust

RANDOM = np.random.default_rng(0)
PRIOR, OFFSETS = RANDOM.dirichlet(np.ones(4)), RANDOM.normal(size=4)
REVIEWS, IMPORTS = RANDOM.dirichlet(np.ones(4), (2, 4))
# Many of these lie below the floor that both put under a score.
SCORES = RANDOM.dirichlet(np.full(4, 0.1), 200)
VOTES, GIVEN = RANDOM.integers(3, size=(200, 4)), RANDOM.integers(-1, 4, size=200)
VECTORISED = Trust(PRIOR, 0.7, OFFSETS, REVIEWS, IMPORTS)
PLAIN = PosteriorModel(Weights(PRIOR, 0.7, OFFSETS, REVIEWS, IMPORTS), range(4), {})


def test_both_posteriors_agree():
    expected = VECTORISED.posterior(SCORES, VOTES, GIVEN)
    for scores, counts, given, row in zip(SCORES.tolist(), VOTES, GIVEN, expected, strict=True):
        votes = [Vote(0, answer) for answer in np.repeat(range(4), counts)]
        found = PLAIN.posterior(scores, votes, given if given >= 0 else None)
        assert list(found.values()) == pytest.approx(row, rel=1e-9, abs=0)


def test_the_gate_is_fitted_to_the_score_that_a_request_gives_it():
    answers = GIVEN % 4
    pairs = zip(SCORES.tolist(), answers, strict=True)
    found = [PLAIN.posterior(scores, [Vote(0, answer)])[answer] for scores, answer in pairs]
    expected = gate_scores(VECTORISED.log_prior(SCORES), REVIEWS, answers)
    assert found == pytest.approx(expected, rel=1e-9, abs=0)
