import random
import statistics

from labels.rules.gate import ALARM_LEVEL, Gate


def audits_until_the_alarm(overturn_rate, rng, most=5000):
    gate, total = Gate({}, overturn_rate=0.02), 0.0
    for count in range(1, most):
        total = max(0.0, total + gate.alarm_step(overturned=rng.random() < overturn_rate))
        if total >= ALARM_LEVEL:
            return count
    return most


def test_the_alarm_rings_soon_for_a_broken_gate_and_seldom_for_a_sound_one():
    rng = random.Random(0)
    assert statistics.median(audits_until_the_alarm(0.12, rng) for _ in range(100)) < 70
    assert statistics.median(audits_until_the_alarm(0.015, rng) for _ in range(40)) == 5000
