import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labels.rules.flows import Facts, Flow, Policy, decide
from labels.rules.gate import Gate
from labels.rules.reasons import Reason, Route

OK, SCAM, SPAM = 1, 2, 3
FULL = Policy(Flow.TWO_THEN_TIEBREAK.rules)
GATE = Gate({OK: 0.8, SCAM: 0.95}, overturn_rate=0.02, surprise_rate=0.02)
SURE_OK = {OK: 0.9, SCAM: 0.1}


@pytest.mark.parametrize(
    ("flow", "answers", "slots", "label", "reason"),
    [
        ("two_then_tiebreak", [], 2, None, "needs_review"),
        ("two_then_tiebreak", [OK], 2, None, "needs_review"),
        ("two_then_tiebreak", [OK, OK], 2, OK, "majority"),
        ("two_then_tiebreak", [OK, SCAM], 3, None, "needs_review"),
        ("two_then_tiebreak", [OK, SCAM, SCAM], 3, SCAM, "majority"),
        ("two_then_tiebreak", [OK, SCAM, SPAM], 3, None, "tie"),
        ("two_then_tiebreak", [OK, OK, SCAM, SCAM], 4, None, "tie"),
        ("two_then_tiebreak", [OK, OK, SCAM, SCAM, SCAM], 5, SCAM, "majority"),
        ("single", [], 1, None, "needs_review"),
        ("single", [SCAM], 1, SCAM, "one_review"),
        ("single", [SCAM, OK], 2, None, "tie"),
        ("gated", [], 1, None, "needs_review"),
        ("gated", [OK], 2, None, "ungated"),
        ("gated", [OK, SCAM], 3, None, "needs_review"),
    ],
)
def test_worked_cases(flow, answers, slots, label, reason):
    outcome = decide(Policy(Flow(flow).rules), Facts(answers))
    assert (outcome.slots, outcome.label, outcome.reason) == (slots, label, reason)


@pytest.mark.parametrize(
    ("options", "answer", "scores", "draw", "route", "stands"),
    [
        ({}, OK, SURE_OK, 0.5, "kept", True),
        ({}, SCAM, SURE_OK, 0.5, "doubted", False),
        ({}, SCAM, {OK: 0.1, SCAM: 0.9}, 0.5, "doubted", False),
        ({}, SPAM, {SPAM: 1.0}, 0.5, "doubted", False),
        ({}, OK, None, 0.5, "ungated", False),
        ({}, OK, SURE_OK, 0.01, "audit_of_kept", False),
        ({}, SCAM, SURE_OK, 0.01, "audit_disputed", False),
        ({}, SCAM, {OK: 0.4, SCAM: 0.6}, 0.01, "audit", False),
        ({"always_second": {OK}}, OK, SURE_OK, 0.5, "always_second", False),
        ({"always_second": {OK}, "further_share": 0}, OK, SURE_OK, 0.5, "always_second", False),
        ({"never_second": {SCAM}}, SCAM, SURE_OK, 0.5, "restricted", True),
        ({"never_second": {SCAM}}, SCAM, None, 0.5, "restricted", True),
        ({"never_second": {SCAM}}, SCAM, SURE_OK, 0.01, "audit_disputed", False),
        ({"never_second": {SCAM}}, OK, None, 0.5, "ungated_chosen", False),
        ({"further_share": 0.5}, SCAM, SURE_OK, 0.52, "doubted", False),
        ({"further_share": 0.5}, SCAM, SURE_OK, 0.53, "restricted", True),
    ],
)
def test_the_ways_of_a_first_answer(options, answer, scores, draw, route, stands):
    outcome = decide(
        Policy(Flow.GATED.rules, GATE, **options), Facts([answer], draw, scores, bool(scores))
    )
    assert (outcome.route, outcome.label) == (route, answer if stands else None)


def test_an_answer_that_was_sent_on_is_not_kept_by_a_later_gate():
    facts = Facts([OK], posterior=SURE_OK, is_scored=True, route=Route.AUDIT)
    assert decide(Policy(Flow.GATED.rules, GATE), facts).slots == 2


@settings(derandomize=True, max_examples=300)
@given(
    st.sampled_from(Flow),
    st.lists(st.sampled_from([OK, SCAM, SPAM]), max_size=7),
    st.floats(0, 1, exclude_max=True),
    st.floats(0, 1),
)
def test_every_item_gets_exactly_one_of_a_label_a_review_and_an_expert(flow, answers, draw, score):
    posterior = {OK: score, SCAM: 1 - score, SPAM: 0}
    outcome = decide(Policy(flow.rules, GATE), Facts(answers, draw, posterior, is_scored=True))
    ways = [outcome.label in answers, outcome.slots > len(answers), outcome.reason is Reason.TIE]
    assert sum(ways) == 1
    assert len(answers) <= outcome.slots <= max(3, len(answers))


@pytest.mark.parametrize("rate", [0.1, 0.3])
def test_two_then_tiebreak_costs_and_errs_as_the_theorem_says(rate):
    rng, items, reviews, errors = random.Random(1), 20_000, 0, 0
    for _ in range(items):
        answers = []
        while (outcome := decide(FULL, Facts(answers))).label is None:
            answers.append(SCAM if rng.random() < rate else OK)
        reviews += len(answers)
        errors += outcome.label != OK
    assert reviews / items == pytest.approx(2 + 2 * rate * (1 - rate), abs=0.01)
    assert errors / items == pytest.approx(rate**2 * (3 - 2 * rate), rel=0.1)
