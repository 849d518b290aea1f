"""A lead's change that comes while the first run trains, or before the next has ended."""

import pytest

from labels.actions.jobs.dispatch import run_job
from labels.actions.learning import retraining
from labels.actions.people.voiding import void_reviews
from labels.actions.projects.classes import merge_classes
from labels.actions.projects.projects import update_fields, update_project
from labels.actions.retention.erasing import erase_items
from labels.models import Item, Job, Score
from tests.samples import separable


def merge(team):
    _, scam, spam = team.project.classes
    merge_classes(spam, scam)


CHANGES = {
    "classes merged": merge,
    "reviews voided": lambda team: void_reviews(team.member("lea"), team.member("cat")),
    "fields changed": lambda team: update_fields(team.project, {"y": {"used": False}}),
    "flow changed": lambda team: update_project(team.project, flow="gated"),
}


@pytest.fixture
def team(new_team):
    """i0 to i5 are labeled wrongly, and the first two of them are really spam."""
    team = new_team(classes=["ok", "scam", "spam"])
    rows = separable(120, flipped=6)
    for row in rows[60:]:
        row |= {"x": row["x"] + 20, "label": "spam"} if row["label"] == "scam" else {}
    rows[0] |= {"x": 24, "label": "scam"}
    rows[1] |= {"x": 24, "label": "ok"}
    team.import_labeled(rows)
    return team


@pytest.fixture
def retrain_during(team, monkeypatch):
    def retrain_during(change):
        store = retraining.store_results
        with monkeypatch.context() as patch:
            patch.setattr(retraining, "store_results", lambda *given: (change(team), store(*given)))
            team.retrain()

    return retrain_during


@pytest.mark.parametrize("cause", CHANGES)
@pytest.mark.one_database
def test_another_run_follows(team, retrain_during, cause):
    retrain_during(CHANGES[cause])
    assert Job.objects.get(kind="retrain", due_at__isnull=False).cause == cause


def test_no_flag_proposes_the_label_itself_or_a_class_that_is_gone(team, retrain_during):
    retrain_during(merge)
    labels, flags = team.export(), team.api("lea").all("flags/?state=open")
    assert Score.objects.filter(item=team.item("i0"), proposed__name="spam").exists()
    assert (labels["i0"]["flagged"], labels["i0"]["confidence"]) == (False, None)
    proposed = {key: row["proposed"] for key, row in labels.items() if row["flagged"]}
    assert proposed == {each["item_id"]: each["proposed"] for each in flags}
    assert proposed["i1"] == "scam"


def test_an_item_that_was_erased_meanwhile_is_not_flagged(team, retrain_during):
    retrain_during(lambda _: erase_items(team.project, Item.objects.filter(external_id="i3"), None))
    assert [team.export()[key]["flagged"] for key in ("i2", "i3")] == [True, False]


@pytest.mark.parametrize("cause", ["classes merged", "reviews voided"])
@pytest.mark.one_database
def test_the_adaptive_flow_makes_no_label_final_until_the_next_run(team, cause):
    rows = separable(60, start=200)
    team.import_items([{"id": row["id"], "x": row["x"], "y": row["y"]} for row in rows])
    team.import_reviews(
        *((row["id"], name, row["label"]) for row in rows[1:] for name in ("ann", "bob"))
    )
    team.retrain()
    CHANGES[cause](team)
    update_project(team.project, flow="adaptive", budget=1)
    team.import_reviews(*(("i200", name, "ok") for name in ("ann", "bob")))
    update_project(team.project, budget=1.1)
    assert team.standing("i200")[0] == "provisional"
    run_job(team.pk, Job.Kind.RETRAIN)
    assert team.item("i200").reason == "confident"
