import random
import statistics

from labels.rules.gate import Audit, Gate


def audits_until_the_alarm(overturn_rates, rng, most=5000):
    """The rates are by reviewer, and the reviewers take turns."""
    gate, alarms = Gate({}, overturn_rate=0.02, surprise_rate=0.02), {}
    for count in range(1, most):
        reviewer = count % len(overturn_rates)
        if gate.fails(
            Audit(reviewer, True, False, rng.random() < overturn_rates[reviewer]), alarms
        ):
            assert not alarms
            return count
    return most


def median_wait(overturn_rates):
    rng = random.Random(0)
    return statistics.median(audits_until_the_alarm(overturn_rates, rng) for _ in range(60))


def test_the_alarm_rings_soon_for_a_broken_gate_and_seldom_for_a_sound_one():
    assert median_wait([0.12] * 5) < 70
    assert median_wait([0.015] * 5) == 5000


def test_one_careless_reviewer_in_a_large_team_rings_it():
    assert median_wait([0.01] * 29 + [0.4]) < 400
