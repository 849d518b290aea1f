import random
from dataclasses import replace

import numpy as np
import pytest

from labels.replay import Simulation, run_flow
from labels.rules.confidence import Vote
from labels.rules.flows import Flow
from labels.rules.reasons import Route
from tests.replay.crowds import MIXED_TEAM, errors_by_class, labels_of, simulate, simulate_on


def gated_and_full(recording):
    return run_flow(recording, Flow.GATED), run_flow(recording, Flow.TWO_THEN_TIEBREAK)


def test_two_then_tiebreak_costs_and_errs_as_the_theorem_says():
    recording, truth = simulate(20_000, distance=0, team=(0.8,) * 3)
    simulation = run_flow(recording, Flow.TWO_THEN_TIEBREAK)
    assert simulation.reviews / 20_000 == pytest.approx(2 + 2 * 0.2 * 0.8, abs=0.01)
    assert np.mean(labels_of(simulation) != truth) == pytest.approx(
        0.2**2 * (3 - 2 * 0.2), abs=0.007
    )


def test_on_htru2_the_gate_saves_reviews_and_harms_neither_class(monkeypatch):
    """The rare class has few errors, so this adds up their exact chances in place of counting them.

    Keeping a right first answer spares it being outvoted, by two who both err. Keeping a wrong one
    loses the correction, by two who are both right.
    """
    added_errors, costs, ask = np.zeros(2), [], Simulation.ask

    def ask_and_weigh(simulation, entry):
        asked, true = ask(simulation, entry), int(truth[entry.position])
        if len(entry.votes) == 1:
            for answer, effect in [(true, 0.9 * -(0.1**2)), (1 - true, 0.1 * 0.9**2)]:
                imagined = replace(entry, votes=[entry.votes[0]._replace(answer=answer)])
                if simulation.consider(imagined).reason is Route.KEPT:
                    added_errors[true] += effect
        return asked

    monkeypatch.setattr(Simulation, "ask", ask_and_weigh)
    # Fewer runs than the app would make, which only makes it harder for the gate.
    monkeypatch.setattr("labels.replay.flows.GROWTH_BETWEEN_RUNS", 2)
    for seed in range(6):
        recording, truth = simulate_on("htru2", seed)
        costs.append(run_flow(recording, Flow.GATED, seed=seed).reviews / len(truth))
    assert np.mean(costs) < 1.35
    assert (added_errors < 0).all()


@pytest.mark.parametrize(
    ("share", "team"), [(0.5, MIXED_TEAM), (0.1, (0.9,) * 6), (0.02, (0.9,) * 6)]
)
def test_with_a_useless_model_the_gate_harms_no_class(share, team, monkeypatch):
    monkeypatch.setattr("labels.replay.flows.GROWTH_BETWEEN_RUNS", 1)
    recording, truth = simulate(1500, distance=0, share=share, team=team)
    gated, full = gated_and_full(recording)
    added = errors_by_class(gated, truth) - errors_by_class(full, truth)
    assert (added <= 1 + 0.01 * np.bincount(truth)).all()


@pytest.mark.parametrize(
    ("flow", "distance"), [(Flow.GATED, 3), (Flow.ADAPTIVE, 3), (Flow.ADAPTIVE, 0)]
)
def test_a_rare_class_is_not_lost_to_the_majority(flow, distance, monkeypatch):
    monkeypatch.setattr("labels.replay.flows.GROWTH_BETWEEN_RUNS", 1)
    recording, truth = simulate(3000, distance=distance, share=0.02)
    simulation = run_flow(recording, flow, budget=1.5)
    single = run_flow(recording, Flow.SINGLE)
    missed, wrongly_named = errors_by_class(simulation, truth)[::-1]
    assert missed <= errors_by_class(single, truth)[1] + (distance == 0) * 2
    assert wrongly_named < errors_by_class(single, truth)[0] / 3


def run_with_change(recording, change, after, seed=0):
    """After so many items, `change` rewrites each vote. Gives the simulation and the routes.

    Runs stop then too, so that only the audit can notice.
    """
    ask, retrain, started = Simulation.ask, Simulation.retrain, set()

    def ask_changed(simulation, entry):
        started.add(entry.position)
        asked = ask(simulation, entry)
        if len(started) > after:
            entry.votes[-1] = change(entry.position, entry.votes[-1])
        return asked

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Simulation, "ask", ask_changed)
        patch.setattr(
            Simulation, "retrain", lambda simulation: len(started) <= after and retrain(simulation)
        )
        simulation = run_flow(recording, Flow.GATED, seed=seed)
    return simulation, [each.route for each in simulation.arrivals]


def test_the_audit_leaves_a_sound_gate_open():
    recording, _ = simulate(5000, distance=2, team=MIXED_TEAM)
    simulation, routes = run_with_change(recording, lambda item, vote: vote, 400)
    assert simulation.failed_audits == 0
    assert routes[-1000:].count(Route.KEPT) > 400


@pytest.mark.parametrize("seed", range(8))
def test_the_gate_closes_when_a_good_reviewer_turns_careless(seed):
    recording, _ = simulate(3500, distance=1, team=(0.99, 0.9, 0.85, 0.85), seed=seed)
    chance = random.Random(seed)

    def careless(item, vote):
        return Vote(0, chance.randrange(2)) if vote.reviewer == 0 else vote

    simulation, routes = run_with_change(recording, careless, 400, seed)
    assert routes[200:400].count(Route.KEPT) > 30
    assert simulation.failed_audits == 1
    assert Route.KEPT not in routes[3000:]


def test_the_gate_closes_when_the_classes_meaning_shifts():
    recording, _ = simulate(5000, distance=5, team=(0.85,) * 6)

    def shifted(item, vote):
        """Two thirds of what was ok now counts as a scam."""
        return (
            Vote(vote.reviewer, 1 - vote.answer)
            if recording.content.rows[item]["x"] < 0.5
            else vote
        )

    simulation, routes = run_with_change(recording, shifted, 400)
    assert routes[200:400].count(Route.KEPT) > 120
    assert simulation.failed_audits == 1
    assert Route.KEPT not in routes[1500:]


@pytest.mark.parametrize("budget", [1, 1.25, 2.3])
def test_the_adaptive_flow_spends_its_budget_and_no_more(budget):
    recording, _ = simulate(400, distance=1, team=MIXED_TEAM)
    simulation = run_flow(recording, Flow.ADAPTIVE, budget=budget)
    assert simulation.reviews == round(budget * 400)
    assert {each.outcome.state for each in simulation.items} <= {"final", "expert"}
    assert all(each.label in each.answers for each in simulation.items)


def test_the_adaptive_flow_matches_two_then_tiebreak_for_much_less():
    recording, truth = simulate(1500, distance=1.5, team=MIXED_TEAM)
    adaptive = run_flow(recording, Flow.ADAPTIVE, budget=1.3)
    full = run_flow(recording, Flow.TWO_THEN_TIEBREAK)
    assert errors_by_class(adaptive, truth).sum() <= errors_by_class(full, truth).sum()


def test_votes_that_were_not_asked_for_change_nothing():
    recording, _ = simulate(300, distance=1.5, team=MIXED_TEAM)
    first = run_flow(recording, Flow.ADAPTIVE, budget=1.4)
    altered = [
        [vote if vote in entry.votes else Vote(vote.reviewer, 1 - vote.answer) for vote in votes]
        for entry, votes in zip(first.items, recording.votes, strict=True)
    ]
    second = run_flow(replace(recording, votes=altered), Flow.ADAPTIVE, budget=1.4)
    assert second.items == first.items


@pytest.mark.parametrize("flow", list(Flow))
def test_an_item_whose_votes_run_out_keeps_its_best_label(flow):
    recording, _ = simulate(60, distance=1, team=(0.7, 0.7))
    recording.votes[0].clear()
    simulation = run_flow(recording, flow, budget=3)
    assert simulation.items[0].label is None
    assert all(each.label in each.answers for each in simulation.items[1:])
    assert simulation.reviews == sum(len(each.votes) for each in simulation.items) <= 118
