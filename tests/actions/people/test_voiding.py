import pytest

from labels.actions.jobs import dispatch
from labels.actions.jobs.dispatch import run_job
from labels.actions.people.voiding import reinstate, suspend, void_reviews
from labels.actions.reviewing.answering import set_label, submit_answer
from labels.errors import Conflict, Forbidden
from labels.models import Assignment, Job, Review
from labels.queries.items.history import history_of


def void(team, name="ann"):
    return void_reviews(team.member("lea"), team.member(name))


def test_a_suspended_reviewer_loses_their_holds_and_keeps_their_reviews(new_team):
    team = new_team("single")
    team.add_items(2)
    answered, hold = team.answer("ann", "ok"), team.take("ann")
    suspend(team.member("lea"), team.member("ann"))
    for attempt in (lambda: team.take("ann"), lambda: submit_answer(hold, "ok")):
        with pytest.raises(Forbidden, match="suspended"):
            attempt()
    assert team.standing(answered) == ("final", "ok", "review", 1)
    assert team.take("bob").item == hold.item
    reinstate(team.member("lea"), team.member("ann"))
    assert team.take("ann") is None


def test_only_a_lead_suspends_or_voids(team):
    for action in (suspend, reinstate, void_reviews):
        with pytest.raises(Forbidden):
            action(team.member("eve"), team.member("ann"))


@pytest.mark.parametrize(
    ("flow", "answers", "after"),
    [
        ("two_then_tiebreak", {"ann": "ok", "bob": "ok"}, ("open", None, "", 1)),
        (
            "two_then_tiebreak",
            {"ann": "ok", "bob": "scam", "cat": "scam"},
            ("final", "scam", "majority", 2),
        ),
        ("single", {"ann": "ok"}, ("open", None, "", 0)),
        ("adaptive", {"ann": "ok"}, ("open", None, "", 0)),
    ],
)
def test_an_item_is_decided_again_without_the_voided_review(new_team, flow, answers, after):
    team = new_team(flow)
    team.add_items()
    for name, label in answers.items():
        team.answer(name, label)
    before = [event.rule for event in history_of(team.item())]
    assert void(team) == 1
    assert team.standing() == after
    history = history_of(team.item())
    assert [event.rule for event in history][: len(before) + 1] == [*before, "voided"]
    assert "voided" in history[0].text
    team.work(
        lambda name, key: "scam" if flow != "two_then_tiebreak" else answers["bob"], ["bob", "cat"]
    )
    assert team.standing()[1] is not None


def test_the_next_first_answer_meets_the_gate_anew(new_team):
    team = new_team("gated")
    team.add_items()
    team.set_draw(0.5)
    team.open_gate({"i0": 0.99})
    team.answer("ann", "scam")
    void(team)
    team.open_gate({"i0": 0.99})
    team.answer("bob", "scam")
    assert team.standing() == ("final", "scam", "gate", 1)


def test_an_experts_label_stands(team):
    team.add_items()
    team.answer("ann", "ok")
    set_label(team.member("eve"), team.item(), "ok")
    void(team)
    assert team.standing() == ("final", "ok", "expert", 0)


def test_a_voided_review_comes_back_neither_by_retry_nor_by_import(team):
    team.add_items(2)
    key = team.answer("ann", "ok")
    other = "i1" if key == "i0" else "i0"
    team.import_reviews((other, "ann", "ok"))
    assert void(team) == 2
    reinstate(team.member("lea"), team.member("ann"))
    assert not submit_answer(Assignment.objects.get(), "ok").is_new
    team.import_reviews((other, "ann", "ok"))
    assert team.take("ann") is None
    assert (Review.objects.count(), Review.objects.filter(counts=True).count()) == (2, 0)


def test_an_item_with_nobody_left_after_voiding_goes_to_the_experts(new_team):
    team = new_team(staff={"ann": "reviewer", "bob": "reviewer", "lea": "lead"})
    team.add_items()
    team.work(lambda name, key: "ok", ["ann", "bob"])
    void(team)
    reinstate(team.member("lea"), team.member("ann"))
    assert team.standing() == ("expert", None, "", 1)


def test_many_reviews_are_left_to_a_worker_which_then_asks_for_a_run(new_team, monkeypatch):
    monkeypatch.setattr(dispatch, "MOST_ITEMS_AT_ONCE", 2)
    team = new_team("single")
    team.add_items(3)
    team.work(lambda name, key: "ok", ["ann"])
    team.open_gate({})
    void(team)
    with pytest.raises(Conflict, match="still being voided"):
        reinstate(team.member("lea"), team.member("ann"))
    run_job(team.pk, Job.Kind.VOID)
    assert {row["state"] for row in team.export().values()} == {"open"}
    assert Job.objects.get(kind="retrain").cause == "reviews voided"


def test_the_gate_closes_until_a_run_has_done_without_the_voided_reviews(new_team):
    team = new_team("gated")
    team.add_items(2)
    team.set_draw(0.5)
    team.open_gate({"i0": 0.99, "i1": 0.99})
    team.answer("ann", "scam")
    void(team)
    assert team.retrain().state == "skipped"
    assert team.standing(team.answer("bob", "scam"))[0] == "open"
