"""The same votes, through the API of the live app and through `replay`."""

import numpy as np
import pytest

from labels.actions.jobs.dispatch import run_job
from labels.actions.sweeping import sweep
from labels.models import BudgetCredit, Job, Review
from labels.replay import run_flow
from labels.rules.flows import Flow
from tests.replay.crowds import CLASSES, MIXED_TEAM, labels_of, simulate

pytestmark = pytest.mark.one_database

SIZE = 300


@pytest.mark.parametrize("flow", [Flow.GATED, Flow.ADAPTIVE])
def test_the_live_app_spends_and_errs_as_replay_says(new_team, monkeypatch, flow):
    monkeypatch.setattr("labels.queries.reviewing.changes.REST_FACTOR", 0)
    recording, truth = simulate(SIZE, distance=2.5, team=MIXED_TEAM)
    names = [f"r{n}" for n in range(len(MIXED_TEAM))]
    team = new_team(flow, staff=dict.fromkeys(names, "reviewer"), budget=1.4, show_ids=True)
    team.import_items(
        [{"id": key} | row for key, row in zip(recording.ids, recording.content.rows, strict=True)]
    )
    clients, turns, idle_rounds = [team.api(name) for name in names], np.random.default_rng(0), 0
    while idle_rounds < 2:
        idle_rounds += 1
        for reviewer in turns.permutation(len(names)).tolist() * 2:
            if (reply := clients[reviewer].next()).status_code == 200:
                task, idle_rounds = reply.json(), 0
                vote = recording.votes[int(task["data"]["id"][1:])][reviewer]
                assert (
                    clients[reviewer]
                    .review(task["assignment"], label=CLASSES[vote.answer])
                    .status_code
                    == 201
                )
        BudgetCredit.objects.update(rests_until=None)
        sweep()
        for kind in (Job.Kind.SPEND, Job.Kind.RETRAIN):
            run_job(team.pk, kind)

    labels = [row["label"] for row in team.export().values()]
    errors = sum(label != CLASSES[at] for label, at in zip(labels, truth, strict=True))
    replays = [run_flow(recording, flow, budget=1.4, seed=seed) for seed in range(2)]
    assert Review.objects.count() == pytest.approx(
        np.mean([each.reviews for each in replays]), rel=0.1
    )
    assert Review.objects.count() < 1.75 * SIZE
    assert errors == pytest.approx(
        np.mean([(labels_of(each) != truth).sum() for each in replays]), abs=8
    )
