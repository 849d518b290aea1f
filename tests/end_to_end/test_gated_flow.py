import random

import pytest

from labels.actions.jobs.dispatch import run_job
from labels.actions.reviewing.answering import submit_answer
from labels.models import Job
from tests.shared import read_rows, read_truth, shared_path
from tests.teams import STAFF

pytestmark = pytest.mark.one_database

REVIEWERS = [name for name, role in STAFF.items() if role == "reviewer"]


@pytest.mark.model("real")
def test_on_htru2_the_gate_saves_reviews_once_a_run_exists_and_none_before(new_team):
    truth, rows = read_truth("htru2"), read_rows(shared_path("data/htru2/items.csv"))
    rng = random.Random(0)
    rng.shuffle(rows)
    # Each item's simulated answers, each wrong one time in ten, are drawn once for both flows.
    answers = {
        key: [str(int(label) ^ (rng.random() < 0.1)) for _ in range(3)]
        for key, label in truth.items()
    }
    team = new_team("gated", classes=["0", "1"])

    def review(items):
        team.import_items(items)
        run_job(team.pk, Job.Kind.SCORE)
        for name in REVIEWERS:
            while hold := team.take(name):
                submit_answer(hold, answers[hold.item.external_id][hold.item.review_count])
        exported = team.export()
        return {
            row["id"]: (exported[row["id"]]["reviews"], exported[row["id"]]["label"])
            for row in items
        }

    def full_flow(items):
        trios = {row["id"]: answers[row["id"]] for row in items}
        return {key: (2, a) if a == b else (3, c) for key, (a, b, c) in trios.items()}

    def cost_and_errors(results):
        reviews = sum(count for count, _ in results.values())
        return reviews / len(results), sum(
            label != truth[key] for key, (_, label) in results.items()
        )

    assert review(rows[:600]) == full_flow(rows[:600])
    assert team.retrain().state == "done"
    cost, errors = cost_and_errors(review(rows[600:1400]))
    full_cost, full_errors = cost_and_errors(full_flow(rows[600:1400]))
    print(f"gated: {cost:.2f} reviews, {errors} errors; full: {full_cost:.2f}, {full_errors}")
    assert cost < 0.8 * full_cost
    assert errors <= full_errors + 4
