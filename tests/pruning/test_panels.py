import pytest

from benchmarks.label_errors import panel_of, verdicts_of
from pruning import compare_rankings, correct_labels, panel_verdict
from tests.shared import shared_path


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [
        ({"given": 3, "proposed": 2}, "non_error"),
        ({"given": 5, "proposed": 5}, "non_error"),
        ({"given": 1, "proposed": 3}, "correctable"),
        ({"both": 3, "neither": 2}, "multi_label"),
        ({"neither": 4}, "neither"),
        ({"given": 2, "proposed": 2, "both": 1}, "non_agreement"),
        ({"given": 2}, "non_agreement"),
    ],
)
def test_a_verdict_needs_three_of_five(counts, verdict):
    assert panel_verdict(counts) == verdict


def test_other_panels_need_their_own_majority():
    assert panel_verdict({"proposed": 2}, panel_size=3) == "correctable"
    assert panel_verdict({"given": 3, "proposed": 3}, panel_size=6) == "non_agreement"


@pytest.mark.parametrize("counts", [{"guessed": 3}, {"given": -1}])
def test_votes_that_make_no_sense_are_refused(counts):
    with pytest.raises(ValueError, match=r"guessed|negative"):
        panel_verdict(counts)


@pytest.mark.parametrize(
    ("name", "errors", "correctable"),
    [("mnist", 15, 10), ("cifar10", 54, 18), ("cifar100", 585, 318), ("imdb", 725, 173)],
)
def test_the_studys_verdicts(name, errors, correctable):
    shared_path(f"data/label_errors/{name}")
    verdicts = verdicts_of(panel_of(name))
    assert len(verdicts) - verdicts.count("non_error") == errors
    assert verdicts.count("correctable") == correctable


def test_the_corrected_set_keeps_corrects_and_leaves_out():
    verdicts = {0: "non_error", 1: "correctable", 2: "neither"}
    assert correct_labels([0, 0, 0, 0], [1, 2, 1, -1], verdicts).tolist() == [0, 2, -1, 0]


def test_a_model_that_learned_the_wrong_labels_loses_its_lead_as_they_grow():
    given, corrected = [0] * 11, [0] * 8 + [1, 1, -1]
    predictions = {"plain": [0] * 7 + [1] * 4, "memorising": [0] * 11}
    rankings = compare_rankings(predictions, given, corrected)
    assert rankings.wrong_share == 0.2
    assert list(rankings.on_given().items()) == [("memorising", 1), ("plain", pytest.approx(0.7))]
    assert list(rankings.on_corrected().items()) == [
        ("plain", pytest.approx(0.9)),
        ("memorising", 0.8),
    ]
    assert rankings.overtaking_share("memorising", "plain") == pytest.approx(1 / 9)
    assert list(rankings.on_corrected(wrong_share=0.1)) == ["memorising", "plain"]
    assert rankings.overtaking_share("plain", "memorising") is None
    with pytest.raises(ValueError, match="11 given labels, but short has 1"):
        compare_rankings({"short": [0]}, given, corrected)


def test_a_model_that_ties_on_the_sound_labels_leads_as_soon_as_one_is_wrong():
    rankings = compare_rankings({"a": [0, 0], "b": [0, 1]}, [0, 0], [0, 1])
    assert rankings.overtaking_share("a", "b") == 0
    assert rankings.overtaking_share("b", "a") is None


@pytest.mark.parametrize(("corrected", "accuracy"), [([0, 0, 0, 0], 0.75), ([1, 1, 1, 1], 0.25)])
def test_with_rows_of_one_kind_the_share_makes_no_difference(corrected, accuracy):
    rankings = compare_rankings({"a": [0, 0, 0, 1]}, [0, 0, 0, 0], corrected)
    assert rankings.on_corrected(0) == rankings.on_corrected(1) == {"a": accuracy}
