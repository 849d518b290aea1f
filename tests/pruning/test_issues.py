import numpy as np
import pytest
from cleanlab.count import compute_confident_joint
from cleanlab.filter import find_label_issues as peer_issues
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

import pruning
from benchmarks.label_errors import panel_of, scores_of
from benchmarks.speed import PEER_METHODS, scored_labels
from pruning import confident_joint, find_label_issues, label_margins
from tests.pruning.problems import clumps, evenly, through
from tests.shared import shared_path

LABELS, PROBS = scored_labels(2000, 4)


@pytest.mark.parametrize("method", ["noise_rate", "class", "both", "off_diagonal"])
@pytest.mark.parametrize("shape", [(500, 2), (3000, 10), (6000, 120)])
def test_the_flags_are_cleanlabs(method, shape):
    labels, probs = scored_labels(*shape)
    flags = find_label_issues(labels, probs, method)
    assert flags.any()
    # The two may round a count differently. From the same counts they must flag the same rows.
    joint = confident_joint(labels, probs)
    assert np.abs(joint - compute_confident_joint(labels, probs)).max() <= 1
    given = {} if method == "off_diagonal" else {"confident_joint": joint}
    peer = peer_issues(labels, probs, filter_by=PEER_METHODS[method], n_jobs=1, **given)
    assert (flags == peer).all()


@pytest.mark.parametrize(("name", "count"), [("cifar10", 275), ("imdb", 1310), ("mnist", 15)])
def test_the_margin_rule_flags_what_the_study_reviewed(name, count):
    shared_path(f"data/label_errors/{name}")
    labels, probs = scores_of(name)
    flags, reviewed = find_label_issues(labels, probs, method="margin"), panel_of(name).index
    assert flags.sum() == flags[reviewed].sum() == count
    assert set(np.argsort(label_margins(labels, probs))[: len(reviewed)]) == set(reviewed)


def test_a_margin_is_the_label_less_the_best_other():
    probs = [[0.7, 0.2, 0.1], [0.5, 0.3, 0.2]]
    assert label_margins([0, 2], probs) == pytest.approx([0.5, -0.3])


@pytest.mark.parametrize("method", PEER_METHODS)
def test_the_form_of_the_input_makes_no_difference_and_it_is_not_changed(method):
    expected, before = find_label_issues(LABELS, PROBS, method), PROBS.copy()
    for labels, probs in [
        (LABELS.tolist(), PROBS.tolist()),
        (LABELS.astype(np.uint8), PROBS.astype(np.float32)),
        (LABELS.astype(float), np.asfortranarray(PROBS)),
        (LABELS, PROBS * 1.00002),
        (LABELS, PROBS * 100),
        (LABELS, np.log(PROBS)),
    ]:
        assert (find_label_issues(labels, probs, method) == expected).all()
    assert (before == PROBS).all()


@pytest.mark.parametrize("method", PEER_METHODS)
def test_ties_do_not_swell_the_flags(method):
    labels, probs = np.repeat([0, 0, 0, 1], [70, 20, 10, 100]), np.empty((200, 2))
    probs[:, 1] = np.repeat([0.1, 0.6, 0.9, 0.9], [70, 20, 10, 100])
    probs[:, 0] = 1 - probs[:, 1]
    flags = find_label_issues(labels, probs, method)
    assert flags[90:100].all()
    assert flags.sum() <= 13


@pytest.mark.parametrize("method", ["noise_rate", "class", "both"])
def test_a_class_with_one_example_keeps_it_and_one_with_none_is_no_trouble(method):
    labels, probs = LABELS.copy(), np.pad(PROBS, [(0, 0), (0, 2)])
    labels[0] = 4
    flags = find_label_issues(labels, probs, method)
    assert not flags[0]
    assert (flags != find_label_issues(LABELS, PROBS, method)).sum() <= 3


@pytest.mark.parametrize(
    "function",
    [
        "find_label_issues",
        "confident_joint",
        "label_margins",
        "noise_model",
        "rank_prune",
        "evaluate",
    ],
)
@pytest.mark.parametrize(
    ("labels", "probs", "cause"),
    [
        ([0, 1], [[0.5, 0.5], [np.nan, 1]], "NaN or infinity in 1 rows, first in row 1"),
        ([0, 1], [[np.inf, 0], [0, 1]], "NaN or infinity"),
        ([0, 1, 1], [[1, 0], [0, 1]], r"3 labels, but pred_probs has shape \(2, 2\)"),
        ([0, 1], [0.2, 0.9], "one column for each"),
        ([0, 2], [[1, 0], [0, 1]], "from 0 to 1, but holds 0 to 2"),
        ([0, -1], [[1, 0], [0, 1]], "holds -1 to 0"),
        ([0, 0.5], [[1, 0], [0, 1]], "must be integers"),
        (["ok", "scam"], [[1, 0], [0, 1]], "must be integers"),
        ([[1, 0], [0, 1]], [[1, 0], [0, 1]], "one class for each row"),
        ([], np.empty((0, 2)), "no labels"),
    ],
)
def test_bad_input_is_refused_with_its_cause(function, labels, probs, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(pruning, function)(labels, probs)


def test_an_unknown_method_lists_the_known_ones():
    with pytest.raises(ValueError, match="noise_rate, class, both, off_diagonal, margin"):
        find_label_issues(LABELS, PROBS, "best")


@pytest.mark.parametrize("method", ["noise_rate", "off_diagonal"])
def test_the_flags_are_cleanlabs_with_many_classes_of_uneven_size(method):
    X, labels = clumps(2000, np.arange(3, 13) ** 2 / 645, distance=1.5, columns=10)
    probs = cross_val_predict(LogisticRegression(), X, labels, method="predict_proba")
    peer = peer_issues(labels, probs, filter_by=PEER_METHODS[method], n_jobs=1)
    assert (find_label_issues(labels, probs, method) != peer).sum() <= 2


@pytest.mark.filterwarnings("ignore:The least populated class", "ignore:Number of classes")
@pytest.mark.parametrize("examples", [1, 2])
def test_a_class_that_the_model_has_not_learned_claims_no_rows(examples):
    X, truth = clumps(600, [0.4, 0.3, 0.3])
    labels, rates = through(evenly(0.1, 3), truth), []
    for _ in range(2):
        probs = cross_val_predict(LogisticRegression(), X, labels, method="predict_proba")
        rates.append(pruning.noise_model(labels, probs).error_rate)
        labels[:examples] = 3
    assert rates[1] == pytest.approx(rates[0], abs=0.01)


@pytest.mark.parametrize(
    ("row", "cause"), [([-np.inf, 1, 0, 0], "infinity"), ([70, 30, 0, 0], "Row 7")]
)
def test_one_row_that_is_no_probability_is_refused(row, cause):
    probs = PROBS.copy()
    probs[7] = row
    with pytest.raises(ValueError, match=cause):
        find_label_issues(LABELS, probs)
