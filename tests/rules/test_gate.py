import random
import statistics

from labels.rules.confidence import PosteriorModel, Skill, Weights
from labels.rules.gate import Audit, Gate

GATE = Gate({}, overturn_rate=0.02, surprise_rate=0.02)


def posterior_model_of(team_accuracy, skills):
    confusion = [[team_accuracy, 1 - team_accuracy], [1 - team_accuracy, team_accuracy]]
    return PosteriorModel(Weights([0.5, 0.5], 1, [0, 0], confusion, confusion), [0, 1], skills)


def audits_until_the_alarm(overturn_rates, rng, most=5000):
    """The rates are by reviewer, and the reviewers take turns."""
    bayes, alarms = posterior_model_of(0.98, {}), {}
    for count in range(1, most):
        reviewer = count % len(overturn_rates)
        is_overturned = rng.random() < overturn_rates[reviewer]
        if GATE.fails(Audit(True, False, is_overturned, {reviewer: is_overturned}), bayes, alarms):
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


def test_a_second_reviewer_rings_it_only_by_doing_worse_than_their_record():
    def rings(accuracy, outvoted_rate):
        bayes, alarms, rng = posterior_model_of(0.9, {7: Skill(accuracy, [])}), {}, random.Random(0)
        audits = (
            Audit(False, False, False, {1: False, 7: rng.random() < outvoted_rate})
            for _ in range(500)
        )
        return any(GATE.fails(audit, bayes, alarms) for audit in audits)

    assert rings(0.95, 0.4)
    assert not any([rings(0.95, 0.05), rings(0.7, 0.3), rings(0.3, 0.7)])
