import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labels.rules.budget import POOL, DoubtedLabel, Ledger, plan_round
from labels.rules.weighing import weigh


def provisional(*doubts):
    return [DoubtedLabel(key, doubt, True, False) for key, doubt in enumerate(doubts)]


@settings(derandomize=True, max_examples=200)
@given(
    budget=st.floats(1, 5).map(lambda value: round(value, 2)),
    items=st.integers(0, 3 * POOL),
    extra=st.integers(0, 2000),
    has_backlog=st.booleans(),
    doubts=st.lists(st.floats(0, 1), max_size=60),
)
def test_a_wave_never_passes_the_budget_and_takes_the_worst(
    budget, items, extra, has_backlog, doubts
):
    allocation = plan_round(Ledger(budget, items, items + extra, has_backlog), provisional(*doubts))
    spent = len(allocation.further) + allocation.credit
    assert spent == 0 or items + extra + spent <= budget * items + 1e-6
    left_out = [doubt for key, doubt in enumerate(doubts) if key not in allocation.further]
    assert all(doubts[key] >= max(left_out, default=0) for key in allocation.further)
    assert not set(allocation.further) & set(allocation.closing)


def test_the_last_review_of_the_budget_is_spent_and_only_then_do_labels_close():
    allocation = plan_round(Ledger(1.15, 100, 114, False), provisional(0.1, 0.4))
    assert (allocation.further, allocation.closing, allocation.credit) == ([1], [], 0)
    assert plan_round(Ledger(1.15, 100, 115, False), provisional(0.1, 0.4)).closing == [1, 0]


def test_an_endless_backlog_keeps_only_the_most_doubtful_labels_waiting():
    items = POOL + 100
    doubts = [0.5 - key / 100_000 for key in range(items)]
    allocation = plan_round(Ledger(1.1, items, items, True), provisional(*doubts))
    assert allocation.further == list(range(len(allocation.further)))
    assert 0 < len(allocation.further) + allocation.credit <= 10
    assert allocation.closing == list(range(len(allocation.further) + POOL, items))


def test_a_confident_label_is_reopened_only_by_a_clear_doubt():
    finals = [DoubtedLabel(0, 0.01, False, True), DoubtedLabel(1, 0.2, False, True)]
    assert plan_round(Ledger(2, 10, 10, False), finals).further == [1]


def test_the_label_is_an_answer_that_somebody_gave():
    even = {0: 1 / 3, 1: 1 / 3, 2: 1 / 3}
    label, doubt, is_tied = weigh([0, 1], {0: 0.1, 1: 0.2, 2: 0.7}, even)
    assert (label, doubt, is_tied) == (1, pytest.approx(0.8), True)


def test_missing_a_rare_class_counts_for_more():
    posterior = {0: 0.9, 1: 0.1}
    assert (
        weigh([0], posterior, {0: 0.98, 1: 0.02}).doubt
        > 3 * weigh([0], posterior, {0: 0.5, 1: 0.5}).doubt
    )
