import pytest

from labels.actions.jobs import dispatch
from labels.actions.jobs.dispatch import run_job
from labels.actions.projects.classes import add_classes, merge_classes, rename_class
from labels.actions.projects.projects import update_project
from labels.actions.reviewing.answering import submit_answer
from labels.errors import Invalid
from labels.models import Job
from labels.queries.items.history import history_of
from labels.queries.learning.runs import confused_pairs_of
from labels.queries.reviewing.policy import open_gate
from tests.invariants import check_project
from tests.samples import separable


@pytest.fixture
def team(new_team):
    return new_team(classes=["ok", "scam", "spam"])


def named(team, name):
    return next(each for each in team.project.classes if each.name == name)


def merge(team):
    merge_classes(named(team, "spam"), named(team, "scam"), team.member("lea"))


def test_a_renamed_class_keeps_its_labels_and_takes_answers_under_its_old_name(team):
    team.add_items()
    team.answer("ann", "scam")
    hold = team.take("bob")
    rename_class(named(team, "scam"), "fraud", team.member("lea"))
    assert submit_answer(hold, "scam").label == "fraud"
    assert team.export()["i0"]["label"] == "fraud"
    assert team.project.changes.filter(topic="classes").last().text == "Renamed scam to fraud."
    with pytest.raises(Invalid, match="two classes"):
        rename_class(named(team, "ok"), " FRAUD")
    with pytest.raises(Invalid, match="still stands for fraud"):
        rename_class(named(team, "spam"), "scam")


def test_merging_moves_labels_resolves_ties_and_keeps_what_was_answered(team):
    team.add_items(3)
    team.import_labeled([{"id": "given", "text": "x", "label": "spam"}])
    answers = {"i0": ["spam", "spam"], "i1": ["spam", "scam"], "i2": ["spam", "scam", "ok"]}
    team.import_reviews(
        *((key, f"r{n}", label) for key, own in answers.items() for n, label in enumerate(own))
    )
    merge(team)
    assert {(row["label"], row["state"]) for row in team.export().values()} == {("scam", "final")}
    assert team.export()["given"]["given"] == "scam"
    history = history_of(team.item("i0"))
    assert [event.label for event in history] == ["spam", "spam", "spam", "scam"]
    assert "spam was merged into scam" in history[-1].text
    assert [each.name for each in team.project.classes] == ["ok", "scam"]


def test_an_answer_under_a_merged_class_counts_once_as_the_other(team):
    team.add_items()
    early, late = team.take("ann"), team.take("bob")
    submit_answer(early, "spam")
    merge(team)
    assert not submit_answer(early, "spam").is_new
    submit_answer(late, "spam")
    assert team.standing() == ("final", "scam", "majority", 2)
    with pytest.raises(Invalid, match="still stands for scam"):
        add_classes(team.project, ["Spam"])
    with pytest.raises(Invalid, match="at least two classes"):
        merge_classes(*team.project.classes)


def test_a_merge_shows_at_once_and_closes_the_gate_before_a_worker_has_done_it(team, monkeypatch):
    monkeypatch.setattr(dispatch, "MOST_ITEMS_AT_ONCE", 1)
    team.import_labeled(
        [row | {"label": "spam"} if n % 4 == 1 else row for n, row in enumerate(separable(80))]
    )
    run = team.retrain()
    assert confused_pairs_of(team.project)[0][:2] == ("scam", "spam")
    type(run).objects.update(thresholds=[0.9] * 3)
    assert open_gate(team.project)
    merge(team)
    assert open_gate(team.project) is None
    for _ in range(2):
        assert {row["label"] for row in team.export().values()} == {"ok", "scam"}
        assert team.retrain().figures["accuracy"] == 1
        run_job(team.pk, Job.Kind.MERGE)


def test_each_change_of_the_guidelines_is_a_version(team):
    for text in ("one", "one", "one\ntwo"):
        update_project(team.project, team.member("lea"), guidelines=text)
    history = team.browser("lea").get("/p/p/guidelines/").context["history"]
    assert [(each.number, lines) for each, lines in history] == [
        (2, [("+", "two")]),
        (1, [("+", "one")]),
    ]


@pytest.mark.parametrize("flow", ["adaptive", "gated", "single", "verify"])
def test_a_merge_after_a_change_of_flow_leaves_final_labels_final(new_team, flow):
    team = new_team(classes=["ok", "scam", "fraud"])
    team.add_items(3)
    answers = {
        "i0": ["fraud", "fraud"],
        "i1": ["scam", "fraud", "scam"],
        "i2": ["ok", "ok", "ok", "scam", "scam", "fraud", "fraud"],
    }
    team.import_reviews(
        *((key, f"r{at}", each) for key, own in answers.items() for at, each in enumerate(own))
    )
    team.api("lea").call("PATCH", "", {"flow": flow})
    _, scam, fraud = team.project.classes
    merge_classes(fraud, scam)
    for key, own in answers.items():
        assert team.standing(key) == ("final", "scam", "majority", len(own))
        assert team.item(key).route == ""
    check_project(team.project)
