from labels.actions.people.members import update_member
from labels.actions.projects.projects import update_project
from labels.actions.reviewing.answering import set_label
from tests.samples import separable


def test_a_run_changes_and_removes_no_label(team):
    rows = separable(100, flipped=6) + [row | {"label": ""} for row in separable(10, start=100)]
    team.import_labeled(rows)
    team.retrain()
    exported = team.export()
    assert all(exported[f"i{n}"]["flagged"] for n in range(3))
    assert {key: row["label"] or "" for key, row in exported.items()} == {
        row["id"]: row["label"] for row in rows
    }


def test_a_confident_model_never_replaces_the_answer(new_team):
    team = new_team("gated")
    team.add_items()
    team.open_gate({"i0": 0.999})
    team.set_draw(0.5)
    team.answer("ann", "ok")
    assert team.standing() == ("open", None, "", 1)
    team.answer("bob", "ok")
    assert team.standing() == ("final", "ok", "majority", 2)


def test_an_experts_label_stands_until_an_expert_changes_it(team):
    team.add_items()
    set_label(team.member("eve"), team.item(), "scam")
    team.import_reviews(*(("i0", f"r{n}", "ok") for n in range(5)))
    team.import_labeled([{"id": "i0", "label": "ok"}])
    update_project(team.project, flow="single")
    assert team.standing() == ("final", "scam", "expert", 5)
    set_label(team.member("lea"), team.item(), "ok")
    assert team.standing() == ("final", "ok", "expert", 5)


def test_an_expert_gets_an_item_they_reviewed_only_if_no_other_expert_is_fresh(new_team):
    team = new_team(classes=["a", "b", "c"])
    team.add_items()
    for name, label in [("eve", "a"), ("ann", "b"), ("bob", "c")]:
        team.answer(name, label)
    assert team.take("eve", "expert") is None
    update_member(team.member("lea"), role="lead", is_active=False)
    assert team.answer("eve", "b", "expert") == "i0"


def test_an_expert_who_reviews_the_item_they_hold_gives_way(new_team):
    team = new_team(staff={"ann": "reviewer", "eve": "expert", "lea": "lead"})
    team.add_items()
    team.answer("ann", "ok")
    assert team.take("lea", "expert")
    team.answer("lea", "scam")
    assert team.take("lea", "expert") is None
    assert team.take("eve", "expert")
