from functools import partial

import pytest

from labels.actions.jobs.dispatch import run_job
from labels.actions.projects.projects import update_project
from labels.actions.reviewing.answering import set_label, submit_answer
from labels.errors import Conflict
from labels.models import Flag, Import, Job
from tests.samples import separable
from tests.shared import shared_path
from tests.teams import together

WRONG = {f"i{n}" for n in range(12)}


@pytest.fixture
def team(new_team):
    team = new_team(flag_cap=4, check_size=0)
    team.import_labeled(separable(200, flipped=12))
    team.retrain()
    return team


def open_flags():
    return set(Flag.objects.filter(state="open").values_list("item__external_id", flat=True))


def flagged(team):
    rows = sorted(team.export().values(), key=lambda row: -(row["suspicion"] or 0))
    return [row["id"] for row in rows if row["flagged"]]


def test_the_cap_refills_worst_first_and_never_limits_the_export(team):
    worst_first = flagged(team)
    assert len(worst_first) >= 10
    assert set(worst_first) <= WRONG
    for done, expected in enumerate(worst_first):
        assert open_flags() == set(worst_first[done : done + 4])
        assert team.answer("eve", "ok", "expert") == expected
    assert team.take("eve", "expert") is None


def test_ties_come_before_flags(team):
    team.import_items([{"id": "tied", "x": 0, "y": 0}])
    team.import_reviews(*(("tied", f"r{n}", ["ok", "scam"][n % 2]) for n in range(4)))
    assert team.answer("eve", "ok", "expert") == "tied"


@pytest.mark.one_database
def test_a_settled_item_is_not_flagged_again_even_if_the_model_still_objects(team):
    worst = flagged(team)[0]
    team.answer("eve", team.item(worst).label.name, "expert")
    team.retrain()
    assert worst not in flagged(team)
    assert [flag.state for flag in team.item(worst).flags.all()] == ["confirmed"]


@pytest.mark.one_database
def test_experts_answers_feed_the_next_run(team):
    before = team.project.run.figures["accuracy"]
    for n in range(12):
        set_label(team.member("eve"), team.item(f"i{n}"), ["ok", "scam"][n % 2])
    assert team.retrain().figures["accuracy"] == 1 > before
    assert Flag.objects.filter(state="overturned").count() >= 4
    assert not open_flags()


def test_a_flag_that_a_later_run_no_longer_supports_is_withdrawn(team):
    held = team.take("eve", "expert")
    team.import_labeled(separable(200, flipped=200, start=200))
    team.retrain()
    assert [flag.state for flag in held.item.flags.all()] == ["withdrawn"]
    assert not team.export()[held.item.external_id]["flagged"]
    # The expert's work is not thrown away.
    assert submit_answer(held, "ok").is_new


def test_a_flag_goes_with_the_label_that_it_doubted(team):
    worst = flagged(team)[0]
    team.import_labeled([{"id": worst, "label": team.export()[worst]["proposed"]}])
    assert worst not in {*flagged(team), *open_flags()}
    assert len(open_flags()) == 4


def test_a_change_of_the_cap_applies_at_once(team):
    update_project(team.project, flag_cap=2)
    assert open_flags() == set(flagged(team)[:2])
    update_project(team.project, flag_cap=6)
    assert open_flags() == set(flagged(team)[:6])


def test_experts_working_together_get_different_items_and_keep_the_cap(team):
    for _ in range(3):
        answered = together(
            *(partial(team.answer, each, "ok", "expert") for each in ["eve", "lea"])
        )
        assert set(answered) <= WRONG
        assert len(set(answered)) == 2
        assert open_flags() == set(flagged(team)[:4])


def test_a_late_expert_does_not_overwrite_another(team):
    team.expire(late := team.take("eve", "expert"))
    assert team.answer("lea", "ok", "expert") == late.item.external_id
    with pytest.raises(Conflict):
        submit_answer(late, "scam")


def test_a_flag_that_one_expert_skips_goes_to_another(team):
    worst, second = flagged(team)[:2]
    team.skip("eve", "expert")
    assert team.take("eve", "expert").item.external_id == second
    assert team.take("lea", "expert").item.external_id == worst


@pytest.mark.one_database
def test_a_label_that_its_reviews_all_but_prove_is_not_worth_an_experts_time(new_team):
    team = new_team(slug="reviewed")
    rows = separable(200, flipped=12)
    team.import_items([{"id": row["id"], "x": row["x"]} for row in rows])
    team.import_reviews(*((row["id"], name, row["label"]) for row in rows for name in "abc"))
    assert team.retrain().message.endswith("flagged 0.")
    update_project(team.project, flag_threshold=0)
    run_job(team.pk, Job.Kind.RETRAIN)
    doubted = [row["suspicion"] for row in team.export().values() if row["flagged"]]
    assert len(doubted) > 5
    assert max(doubted) < 0.1


@pytest.mark.one_database
def test_a_run_whose_model_is_useless_says_where_its_flags_come_from(new_team):
    team = new_team(slug="votes")
    path = shared_path("inputs/other-tools/useless-model-votes.csv")
    team.import_file(path, Import.Kind.REVIEWS, reviewers="ann,bo,cy,di,ed")
    run = team.retrain()
    assert flagged(team)
    assert run.message.endswith(f"flagged {len(flagged(team))}.")
    assert run.notes[-1].endswith("so it flags only labels on which reviewers disagreed.")
