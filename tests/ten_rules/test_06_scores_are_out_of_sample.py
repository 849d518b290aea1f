import random

import pytest

from labels.actions.jobs.dispatch import run_job
from labels.actions.reviewing.answering import set_label
from labels.models import Item, Job
from tests.samples import separable


def scores(team, *item_ids):
    return [team.scores(each) for each in item_ids]


def test_an_items_score_ignores_its_label_and_its_copies_labels(team):
    rows = separable(80)
    copies = [rows[0] | {"id": f"copy{n}"} for n in range(12)]
    team.import_labeled([*rows, *copies, rows[0] | {"id": "unlabeled", "label": ""}])
    others = [f"i{n}" for n in range(1, 20)]
    team.retrain()
    before, others_before = scores(team, "i0", "unlabeled"), scores(team, *others)
    for row in [rows[0], *copies]:
        set_label(team.member("eve"), team.item(row["id"]), "scam")
    team.retrain()
    assert scores(team, "i0", "unlabeled") == before
    assert scores(team, *others) != others_before

    team.import_labeled([rows[0] | {"id": "later", "label": ""}])
    run_job(team.pk, Job.Kind.SCORE)
    assert scores(team, "later")[0] == pytest.approx(before[0])


def test_ids_row_order_and_the_label_column_are_not_features(team):
    rng = random.Random(0)
    labels = ["ok"] * 150 + ["scam"] * 150
    rows = [
        {"id": f"{label} {n}", "row": n, "noise": rng.random(), "outcome": int(label == "scam")}
        | {"label": label}
        for n, label in enumerate(labels)
    ]
    team.import_labeled(rows)
    run = team.retrain()
    assert run.parameters["fields"] == ["noise"]
    assert run.figures["accuracy"] < 0.65


def test_a_field_that_is_later_named_as_the_label_column_stops_being_a_feature(new_team):
    team = new_team(classes=["0", "1"])
    rows = [{"x": row["x"], "bad": int(row["label"] == "scam")} for row in separable(40)]
    team.import_items(rows)
    team.import_items(rows, label_column="bad")
    assert [(each.name, each.shown, each.used) for each in team.project.fields] == [
        ("x", True, True),
        ("bad", False, False),
    ]
    assert [row["source"] for row in team.export().values()] == ["import"] * 40


def test_the_warm_up_and_the_audit_are_random_in_a_sorted_file(new_team):
    team = new_team("gated", audit_share=0.25)
    team.add_items(400)
    handed = [int(team.answer("ann", "ok")[1:]) for _ in range(80)]
    assert 25 < sum(n < 200 for n in handed) < 55
    assert 8 < Item.objects.filter(route="audit").count() < 35
    in_audit = Item.objects.filter(draw__lt=0.25).values_list("external_id", flat=True)
    assert 30 < sum(int(each[1:]) < 200 for each in in_audit) < 70
