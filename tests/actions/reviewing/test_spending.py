import random
from datetime import timedelta
from functools import partial

import pytest

from labels.actions.jobs.dispatch import run_job
from labels.actions.people.members import add_member
from labels.actions.projects.projects import update_project
from labels.actions.reviewing.answering import submit_answer
from labels.actions.sweeping import sweep
from labels.errors import Invalid
from labels.models import BudgetCredit, Item, Job, Review, Run
from labels.queries.items.history import history_of
from tests.samples import separable
from tests.teams import STAFF, together

NAMES = ("ann", "bob", "cat", "dan", "fay")


@pytest.fixture
def team(new_team):
    return new_team("adaptive", budget=1.5, staff=STAFF | dict.fromkeys(NAMES, "reviewer"))


def add_items(team, count, start=0):
    team.import_items(
        [{"id": row["id"], "note": "the same"} for row in separable(count, start=start)]
    )


def sloppy(name, item_id):
    is_scam = int(item_id[1:]) % 2 ^ (random.Random(name + item_id).random() < 0.25)
    return "scam" if is_scam else "ok"


def plan(team):
    BudgetCredit.objects.update(rests_until=None)
    sweep()
    run_job(team.pk, Job.Kind.SPEND)
    run_job(team.pk, Job.Kind.RETRAIN)


def finish(team, answer=sloppy):
    plan(team)
    while team.work(answer, NAMES):
        plan(team)


def states(team):
    return {row["state"] for row in team.export().values()}


def test_every_item_gets_one_review_before_any_gets_another(team):
    add_items(team, 40)
    assert team.work(sloppy, NAMES, most=39) == 39
    plan(team)
    assert team.work(sloppy, NAMES) == 1
    assert states(team) == {"provisional"}
    assert {row["source"] for row in team.export().values()} == {"weighted"}


def test_the_budget_is_spent_exactly_and_can_be_raised_while_items_arrive(team):
    add_items(team, 40)
    finish(team)
    assert (Review.objects.count(), states(team)) == (60, {"final"})
    assert Run.objects.filter(cause="next wave", state="done").exists()
    assert "Before an allocation round" in team.browser("lea").get("/p/p/runs/").text

    update_project(team.project, budget=2.0)
    run_job(team.pk, Job.Kind.RETRAIN)
    assert "provisional" in states(team)
    add_items(team, 10, start=40)
    finish(team)
    assert (Review.objects.count(), states(team)) == (100, {"final"})
    busiest = Item.objects.order_by("review_count").last()
    rules = [event.rule for event in history_of(busiest) if event.event == "decision"]
    assert (rules[0], rules.count("further")) == ("weighed", busiest.review_count - 1)


@pytest.mark.one_database
def test_further_reviews_go_to_the_answers_that_the_model_doubts(team):
    rows = separable(80)
    team.import_items([{"id": row["id"], "x": row["x"]} for row in rows])
    truth, slips = {row["id"]: row["label"] for row in rows}, {"i3", "i10", "i41"}
    other = {"ok": "scam", "scam": "ok"}
    team.work(lambda name, key: other[truth[key]] if key in slips else truth[key], NAMES)
    update_project(team.project, budget=1.05)
    team.retrain()
    finish(team, lambda name, key: truth[key])
    assert {key: row["label"] for key, row in team.export().items()} == truth
    assert Review.objects.count() <= 84


def test_lowering_the_budget_takes_back_the_reviews_that_nobody_holds(team):
    add_items(team, 40)
    team.work(sloppy, NAMES)
    plan(team)
    hold = team.take("ann")
    update_project(team.project, budget=1.0)
    assert team.work(sloppy, NAMES[1:]) == 0
    submit_answer(hold, "ok")
    finish(team)
    assert (Review.objects.count(), states(team)) == (41, {"final"})


@pytest.mark.parametrize("budget", [0.9, 21.0, float("nan")])
@pytest.mark.one_database
def test_a_budget_out_of_range_is_refused(team, budget):
    with pytest.raises(Invalid, match="from 1 to 20"):
        update_project(team.project, budget=budget)


def test_reviewers_at_once_cannot_overdraw_the_credit(team):
    add_items(team, 60)
    team.work(sloppy, NAMES)
    plan(team)
    BudgetCredit.objects.update(credit=3, level=0)
    asked = sum(Item.objects.values_list("slots", flat=True))
    together(*(partial(team.work, sloppy, [name]) for name in NAMES))
    assert sum(Item.objects.values_list("slots", flat=True)) <= asked + 3
    assert BudgetCredit.objects.get().credit == 0


def test_gold_answers_are_paid_from_the_budget(team):
    update_project(team.project, gold_share=0.5)
    team.import_items(
        [{"id": f"i{n}", "note": "the same", "label": "ok"} for n in range(100, 130, 2)],
        label_column="label",
        gold=True,
    )
    add_items(team, 40)
    while team.work(sloppy, NAMES, most=10):
        plan(team)
    finish(team)
    assert Review.objects.filter(kind="gold").count() > 3
    assert Review.objects.count() == 60


def test_in_a_team_of_two_a_tie_goes_to_the_experts_and_agreement_stands(new_team):
    team = new_team(
        "adaptive", budget=5.0, staff={"ann": "reviewer", "bob": "reviewer", "eve": "expert"}
    )
    team.add_items(2)

    def answer(name, key):
        return "scam" if (name, key) == ("bob", "i1") else "ok"

    while team.work(answer, ["ann", "bob"]):
        plan(team)
    assert team.standing("i0") == ("final", "ok", "weighted", 2)
    assert team.standing("i1") == ("expert", None, "", 2)

    add_member(team.project, "cat", "reviewer")
    plan(team)
    assert team.answer("cat", "ok") == "i0"


def test_reviews_that_wait_for_somebody_who_is_away_hold_up_no_others(new_team, monkeypatch):
    monkeypatch.setattr("labels.actions.reviewing.assigning.COMMIT_LAG", timedelta(0))
    team = new_team("adaptive", budget=2.0)
    team.add_items(60)
    while team.work(sloppy, ["ann", "bob"]) or plan(team) or team.take("ann") or team.take("bob"):
        team.project.members.update(seen_until=None)
        team.take("ann"), team.take("bob")
    waiting = Item.objects.filter(queued_at__isnull=False).count()
    assert waiting > 3
    assert Review.objects.count() + waiting > 100


def test_leaving_the_flow_sends_provisional_labels_back_to_the_reviewers(team):
    add_items(team, 3)
    team.work(sloppy, NAMES)
    update_project(team.project, flow="two_then_tiebreak")
    assert states(team) == {"open"}
    team.work(lambda name, key: "ok", NAMES)
    assert {row["source"] for row in team.export().values()} == {"majority"}
