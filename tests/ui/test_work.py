import pytest

from labels.actions.people.voiding import suspend
from labels.actions.projects.classes import add_classes
from labels.actions.projects.projects import update_project
from labels.models import Assignment, Review
from tests.teams import sync


def test_a_late_answer_is_explained_and_does_not_stop_the_others(new_team):
    team = new_team("single")
    team.add_items(3)
    team.expire(late := team.take("ann"))
    team.answer("bob", "ok")
    ann = team.browser("ann")
    fresh = sync(ann)["tasks"][0]["assignment"]
    reply = sync(ann, answers=[{"assignment": key, "label": "ok"} for key in (late.pk, fresh)])
    assert ["was not stored" in each.get("refused", "") for each in reply["results"]] == [
        True,
        False,
    ]
    assert len(reply["tasks"]) == 1


def test_answers_wait_for_their_owner_when_somebody_else_has_signed_in(team):
    team.add_items()
    answers = [{"assignment": team.take("ann").pk, "label": "ok"}]
    assert sync(team.browser("bob"), member=team.member("ann").pk, answers=answers) == {
        "stranger": "bob"
    }
    assert "refused" in sync(team.browser("bob"), answers=answers)["results"][0]
    assert not Review.objects.exists()


def test_a_suspended_reviewer_is_told(team):
    suspend(team.member("lea"), team.member("ann"))
    assert "suspended" in sync(team.browser("ann"))["halted"]


def test_the_page_gets_only_what_it_lacks(team):
    team.add_items(9)
    ann = team.browser("ann")
    first = sync(ann)
    have, layout = [task["assignment"] for task in first["tasks"]], first["layout"]
    reply = sync(ann, have=have, layout=layout, guidelines=0)
    assert reply == {
        "results": [],
        "layout": layout,
        "tasks": [{"assignment": key} for key in have],
    }
    add_classes(team.project, ["brand new"])
    assert all("brand new" in task["html"] for task in sync(ann, have=have, layout=layout)["tasks"])
    update_project(team.project, guidelines="*new*")
    assert sync(ann, guidelines=0)["guidelines"] == {"version": 1, "html": "<p><em>new</em></p>\n"}
    update_project(team.project, blur_images=True)
    assert sync(ann, wants="nothing", guidelines=1) == {"results": [], "blur": True}


def test_leaving_frees_ones_own_holds_and_nobody_elses(team):
    team.add_items(2)
    team.take("ann")
    team.take("bob")
    sync(team.browser("ann"), wants="release")
    assert list(Assignment.objects.order_by("id").values_list("state", flat=True)) == [
        "lapsed",
        "held",
    ]


def test_only_an_expert_on_an_experts_assignment_gets_a_second_look(team):
    team.add_items()
    team.answer("ann", "ok")
    hold = team.take("eve")
    reply = sync(team.browser("eve"), "expert", answers=[{"assignment": hold.pk, "label": "scam"}])
    assert reply["results"] == [{"assignment": hold.pk}]


@pytest.mark.parametrize("body", ["[", '{"answers": 3}', '{"answers": [{"assignment": 1e99}]}'])
@pytest.mark.one_database
def test_a_request_that_cannot_be_read_is_refused(team, body):
    assert team.browser("ann").post("/p/p/review/", body, "application/json").status_code == 400


@pytest.mark.parametrize(
    ("classes", "keys"),
    [
        (["1", "0"], ["1", "0"]),
        (["0", "1", "unsure"], ["0", "1", "2"]),
        (["-1", "0", "1"], ["2", "0", "1"]),
        (["-1", "+1"], ["2", "1"]),
        (["0.0", "1.0"], ["0", "1"]),
        (["LABEL_0", "LABEL_1"], ["0", "1"]),
        (["12", "1"], ["2", "1"]),
        (["mp3", "video"], ["1", "2"]),
        (["no", "yes"], ["1", "2"]),
        (list("9876543210"), list("9876543210")),
        (list("abcdefghij"), [""] * 10),
    ],
)
@pytest.mark.one_database
def test_the_keys_fit_the_classes(new_team, classes, keys):
    team = new_team(classes=classes)
    team.add_items()
    reply = team.browser("ann").post("/p/p/review/", {}, "application/json")
    assert reply.context["choices"] == list(zip(keys, classes, strict=True))
