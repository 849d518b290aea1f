import itertools

import numpy as np
import pytest

from labels.rules.confidence import Vote
from labels.training import Reviews
from labels.training.gate.thresholds import Stakes
from tests.training.snapshots import clusters, run_on, simulated_answers, two_then_tiebreak

KINDS = {"x": "number"}


def warmed_up(rows, answers, size, n_classes=2, **arrays):
    """A run on the first items, which had two then tie-break."""
    votes, labels = two_then_tiebreak(answers, n_classes)
    sample = np.arange(len(rows)) < size
    labels, votes = np.where(sample, labels, -1), votes * sample[:, None]
    # In the order in which they were given: the first answers are the gate's evidence.
    items, turns = np.nonzero(np.arange(3) < votes.sum(axis=1, keepdims=True))
    reviews = Reviews(items, items * 0, answers[items, turns], np.zeros(len(items), dtype=bool))
    return run_on(rows, KINDS, labels, n_classes, reviews=reviews, fully_reviewed=sample, **arrays)


def kept_answers(training, answers):
    pairs = zip(answers[:, 0].tolist(), training.scores.tolist(), strict=True)
    posterior = training.posterior_model.posterior
    return np.array(
        [training.gate.keeps(each, posterior(own, [Vote(0, each)])[each]) for each, own in pairs]
    )


def test_the_stakes_match_every_way_that_the_flow_can_go():
    confusion = np.array([[0.7, 0.2, 0.1], [0.05, 0.9, 0.05], [0.3, 0.1, 0.6]])
    harms, overturns, errors = np.zeros((3, 3)), np.zeros((3, 3)), np.zeros(3)
    for truth, first, second, third in itertools.product(range(3), repeat=4):
        label = second if second == third else first
        chance = confusion[truth, [second, third]].prod()
        harms[truth, first] += chance * ((first != truth) - (label != truth))
        overturns[truth, first] += chance * (first not in (second, third))
        errors[truth] += chance * confusion[truth, first] * (label != truth)
    stakes = Stakes.of(confusion)
    assert stakes.harms == pytest.approx(harms)
    assert stakes.overturns == pytest.approx(overturns)
    assert stakes.errors == pytest.approx(errors)


def test_too_few_fully_reviewed_items_keep_the_gate_closed():
    rows, truth = clusters(600)
    votes, labels = two_then_tiebreak(simulated_answers(truth))
    training = run_on(rows, KINDS, labels, votes=votes, fully_reviewed=np.arange(600) < 49)
    assert training.gate is None
    assert "So far 49" in training.why_closed


def test_a_useless_model_keeps_the_gate_closed_to_ordinary_reviewers():
    rows, truth = clusters(600, distance=0)
    assert warmed_up(rows, simulated_answers(truth), 600).gate is None


def test_an_unused_class_blocks_no_other_and_never_stands():
    rows, truth = clusters(300)
    answers = simulated_answers(truth)
    training = warmed_up(rows, answers, 300, n_classes=3)
    assert kept_answers(training, answers).mean() > 0.8
    assert not kept_answers(training, np.full_like(answers, 2)).any()


@pytest.mark.model("light")
def test_the_expected_overturn_rate_covers_the_real_one():
    """It is set one standard error high, so it may fall short in one run of six."""
    real, expected = np.zeros((2, 12))
    for seed in range(12):
        rows, truth = clusters(6000, distance=3, seed=seed)
        answers = simulated_answers(truth, seed=100 + seed)
        training = warmed_up(rows, answers, 500)
        overturned = two_then_tiebreak(answers)[1] != answers[:, 0]
        real[seed] = overturned[kept_answers(training, answers)].mean()
        expected[seed] = training.gate.overturn_rate
    assert real.mean() < expected.mean() < expected.max() < 0.05
    assert (real < expected).sum() >= 9


@pytest.mark.model("light")
@pytest.mark.parametrize(("precision", "error_rate"), [(0.85, 0.15), (0.92, 0.15), (0.95, 0.1)])
def test_a_named_precision_is_kept_and_not_needlessly_exceeded(precision, error_rate):
    for seed in range(3):
        rows, truth = clusters(8000, distance=1.5, seed=seed)
        answers = simulated_answers(truth, error_rate, seed=100 + seed)
        training = warmed_up(rows, answers, 1500, precisions={0: precision, 1: precision})
        kept = kept_answers(training, answers)
        for answer in (0, 1):
            own = kept & (answers[:, 0] == answer)
            assert precision <= (truth[own] == answer).mean() < precision + 0.08


def test_a_precision_out_of_reach_closes_the_gate_for_that_answer_alone():
    rows, truth = clusters(600, distance=5)
    training = warmed_up(rows, simulated_answers(truth), 600, precisions={1: 0.9999})
    assert 1 not in training.gate.thresholds
