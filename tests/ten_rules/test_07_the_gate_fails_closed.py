import pytest

from labels.actions.projects.classes import update_class
from labels.models import Item
from labels.queries.learning.snapshot import snapshot_of
from labels.queries.reports.overview import gate_status
from labels.queries.reviewing.policy import open_gate
from tests.samples import separable

WAITING = ("open", None, "", 1)


@pytest.fixture
def team(new_team):
    team = new_team("gated")
    team.add_items()
    team.set_draw(0.5)
    return team


def test_an_open_gate_keeps_a_confident_answer(team):
    team.open_gate({"i0": 0.01})
    team.answer("ann", "ok")
    assert team.standing() == ("final", "ok", "gate", 1)


def test_with_no_model(team):
    team.answer("ann", "ok")
    assert team.standing() == WAITING


def test_with_no_score_for_the_item(team):
    team.open_gate({})
    team.answer("ann", "ok")
    assert team.standing() == WAITING


def test_with_no_threshold_for_the_answer(team):
    team.open_gate({"i0": 0.0}, thresholds=[None, 0.5])
    team.answer("ann", "ok")
    assert team.standing() == WAITING


def test_in_the_audit(team):
    team.open_gate({"i0": 0.01})
    team.set_draw(0.01)
    team.answer("ann", "ok")
    assert team.standing() == WAITING


@pytest.mark.parametrize(("reviewed", "is_open"), [(40, False), (400, True)])
def test_with_too_little_evidence_however_good_the_model(new_team, reviewed, is_open):
    team = new_team("gated")
    rows = separable(reviewed)
    team.import_labeled([row | {"label": ""} for row in rows])
    wrong = {"ok": "scam", "scam": "ok"}
    reviews = [(row["id"], name, row["label"]) for row in rows for name in ("r1", "r2")]
    team.import_reviews(*reviews, *((row["id"], "r3", wrong[row["label"]]) for row in rows[::5]))
    assert team.retrain().figures["accuracy"] > 0.95
    assert (open_gate(team.project) is not None) == is_open


def test_after_a_failed_audit(team):
    team.add_items(7, start=1)
    team.open_gate({f"i{n}": 0.01 for n in range(8)})
    team.set_draw(0.01)
    for _ in range(4):
        assert open_gate(team.project)
        for name, label in [("ann", "ok"), ("bob", "scam"), ("cat", "scam")]:
            team.answer(name, label)
    team.set_draw(0.5)
    assert team.standing(team.answer("ann", "ok")) == WAITING
    assert "its audit failed" in gate_status(team.project)
    # Only what is reviewed from now on can open it again.
    team.answer("bob", "ok")
    assert snapshot_of(team.project).data.fully_reviewed.sum() == 1


def test_audits_that_agree_keep_the_gate_open(team):
    team.add_items(9, start=1)
    team.open_gate({f"i{n}": 0.01 for n in range(10)})
    team.set_draw(0.01)
    for name in ["ann", "bob"] * 10:
        team.answer(name, "ok")
    assert Item.objects.filter(route="audit_of_kept", state="final").count() == 10
    assert open_gate(team.project)


@pytest.mark.parametrize(
    ("draw", "standing"), [(0.5, ("final", "ok", "review", 1)), (0.01, WAITING)]
)
def test_a_leads_restriction_still_applies_except_to_audits(team, draw, standing):
    update_class(team.project.classes[0], second_review="never")
    team.set_draw(draw)
    team.answer("ann", "ok")
    assert team.standing() == standing


def test_after_audits_in_which_a_second_reviewer_is_always_outvoted(team):
    team.add_items(19, start=1)
    team.open_gate({f"i{n}": 0.01 for n in range(20)}, by_score_alone=False)
    team.set_draw(0.01)
    for _ in range(8):
        assert open_gate(team.project)
        for name, label in [("ann", "ok"), ("bob", "scam"), ("cat", "ok")]:
            team.answer(name, label)
    assert "its audit failed" in gate_status(team.project)
