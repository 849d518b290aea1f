import pytest

from labels.actions.reviewing.answering import set_label
from labels.models import Decision, Review
from tests.samples import separable


def history(team, item_id="i0"):
    return team.api("lea").get(f"/api/v1/projects/p/items/{item_id}/").json()["history"]


def test_the_history_names_the_people_the_rule_the_run_the_score_and_the_threshold(new_team):
    team = new_team("gated")
    team.add_items()
    run = team.open_gate({"i0": 0.96}, thresholds=[0.8, 0.95])
    team.set_draw(0.5)
    team.answer("ann", "scam")
    team.open_gate({"i0": 0.2})
    review, decision = history(team)
    assert (review["event"], review["by"], review["label"]) == ("review", "ann", "scam")
    assert review["at"] <= decision["at"]
    assert (decision["rule"], decision["run"], decision["threshold"]) == ("kept", run.pk, 0.95)
    assert decision["score"] == pytest.approx(0.96)


def test_a_correction_is_appended(team):
    team.add_items()
    team.answer("ann", "ok")
    team.answer("bob", "ok")
    before = history(team)
    set_label(team.member("eve"), team.item(), "scam")
    set_label(team.member("lea"), team.item(), "ok")
    after = history(team)
    assert after[:3] == before
    assert [(each["by"], each["previous_label"], each["label"]) for each in after[4::2]] == [
        ("eve", "ok", "scam"),
        ("lea", "scam", "ok"),
    ]


def test_a_flags_evidence_outlives_its_run(team):
    team.import_labeled(separable(100, flipped=4))
    first = team.retrain()
    reviews, decisions = list(Review.objects.values()), list(Decision.objects.values())
    for _ in range(3):
        team.retrain()
    imported, flag = history(team)
    assert imported["text"] == "The label is scam: imported from file.csv."
    assert (flag["run"], flag["score"] < 0.3) == (first.pk, True)
    assert (list(Review.objects.values()), list(Decision.objects.values())) == (reviews, decisions)
