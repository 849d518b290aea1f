import pytest

from labels.rules.confidence import Weights

WEIGHTS = Weights([0.75, 0.25], 1.0, [0.0, 0.0], [[0.9, 0.1], [0.2, 0.8]], [[0.6, 0.4], [0.4, 0.6]])


@pytest.mark.parametrize(
    ("scores", "answers", "given", "odds"),
    [
        (None, [], None, 1 / 3),
        (None, [1], None, 8 / 3),
        ([0.5, 0.5], [1, 0], None, 8 * 2 / 9),
        ([0.2, 0.8], [], 0, 4 * 4 / 6),
    ],
)
def test_the_posterior_follows_bayes_rule(scores, answers, given, odds):
    ok, scam = WEIGHTS.posterior(scores, answers, given)
    assert (scam / ok, ok + scam) == pytest.approx((odds, 1))
