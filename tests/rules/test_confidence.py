from dataclasses import replace

import pytest

from labels.rules.confidence import PosteriorModel, Skill, Vote, Weights

OK, SCAM = 7, 9
STRANGER, SHARP, WITHOUT_MATRIX = 1, 2, 3
WEIGHTS = Weights([0.75, 0.25], 1.0, [0.0, 0.0], [[0.9, 0.1], [0.2, 0.8]], [[0.6, 0.4], [0.4, 0.6]])
SKILLS = {SHARP: Skill(0.98, [0.99, 0.01, 0.05, 0.95]), WITHOUT_MATRIX: Skill(0.75, [])}
BAYES = PosteriorModel(WEIGHTS, [OK, SCAM], SKILLS)


@pytest.mark.parametrize(
    ("scores", "votes", "given", "odds"),
    [
        (None, [], None, 1 / 3),
        (None, [(STRANGER, SCAM)], None, 8 / 3),
        (None, [(SHARP, SCAM)], None, 95 / 3),
        # They err twice as often as the team, which is right 87.5% of the time.
        (None, [(WITHOUT_MATRIX, SCAM)], None, 0.6 / 0.2 / 3),
        ([0.5, 0.5], [(STRANGER, SCAM), (STRANGER, OK)], None, 8 * 2 / 9),
        ([0.2, 0.8], [], OK, 4 * 4 / 6),
    ],
)
def test_the_posterior_follows_bayes_rule(scores, votes, given, odds):
    posterior = BAYES.posterior(scores, [Vote(*each) for each in votes], given)
    assert (posterior[SCAM] / posterior[OK], sum(posterior.values())) == pytest.approx((odds, 1))


def test_a_class_that_is_newer_than_the_run_gives_no_posterior():
    assert BAYES.posterior(None, [Vote(STRANGER, 11)]) is None
    assert BAYES.suspicion(BAYES.posterior(None, []), 11) is None


def test_caution_keeps_the_order_and_never_promises_more_than_shared_errors_allow():
    error_chance = replace(WEIGHTS, damping=0.8, shared_error=0.05).error_chance
    doubts = [0, 1e-6, 0.01, 0.5, 0.99, 1]
    assert [error_chance(each) for each in doubts] == sorted(
        {error_chance(each) for each in doubts}
    )
    assert (error_chance(0), error_chance(0.5), error_chance(1)) == pytest.approx((0.05, 0.5, 0.95))
    assert WEIGHTS.error_chance(0.2) == pytest.approx(0.2)
