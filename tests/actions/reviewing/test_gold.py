import pytest

from labels.actions.reviewing.answering import set_label, skip, submit_answer
from labels.actions.reviewing.gold import set_gold
from labels.actions.sweeping import sweep
from labels.errors import Conflict, Forbidden, Invalid
from labels.models import Assignment, Review, ReviewerStats
from labels.queries.items.history import history_of
from tests.invariants import check_project
from tests.teams import sync


def add_gold(team, count):
    rows = [
        {"id": f"g{n}", "text": f"about g{n} here", "label": ("ok", "scam")[n % 2]}
        for n in range(count)
    ]
    return team.import_items(rows, label_column="label", gold=True)


def right_answer(key):
    return ("ok", "scam")[int(key[1:]) % 2]


@pytest.fixture
def team(new_team):
    return new_team("single", gold_share=0.5)


def test_each_reviewer_meets_each_gold_item_once_and_its_label_stands(team):
    assert "Gold items: 3." in add_gold(team, 3).notes
    team.add_items(90)
    team.work(lambda name, key: "scam")
    answers = Review.objects.filter(kind="gold").values_list("member__name", "item__external_id")
    assert sorted(answers) == [(name, f"g{n}") for name in ("ann", "bob", "cat") for n in range(3)]
    assert team.standing("g0") == ("final", "ok", "import", 0)
    assert team.export()["g0"]["confidence"] == 1


@pytest.mark.one_database
def test_gold_is_mixed_in_at_the_projects_share_and_never_comes_alone(new_team):
    team = new_team("single", gold_share=0.2)
    add_gold(team, 100)
    assert team.take("ann") is None
    team.add_items(160)
    team.work(lambda name, key: "ok", ["ann"])
    assert 25 < Review.objects.filter(kind="gold").count() < 55


def test_a_gold_item_looks_like_any_other_through_the_api(team):
    add_gold(team, 10)
    team.add_items(10)
    api, shapes = team.api("ann"), {}
    while (reply := api.next()).status_code == 200:
        task = reply.json()
        first, again, other = (
            api.review(task["assignment"], label=each) for each in ("ok", "ok", "scam")
        )
        shape = (list(task), list(task["data"]), list(first.json()), other.json())
        shapes["g" in task["data"]["text"]] = (
            shape,
            [each.status_code for each in (first, again, other)],
        )
    assert shapes[True] == shapes[False]


def test_a_late_answer_on_gold_still_counts(team):
    add_gold(team, 10)
    team.add_items(30)
    while not (hold := team.take("ann")).is_gold:
        submit_answer(hold, "ok")
    team.expire(hold)
    sweep()
    assert Assignment.objects.get(pk=hold.pk).state == "lapsed"
    assert submit_answer(hold, "ok").is_new


def test_a_question_on_gold_reaches_an_expert_and_looks_like_any_other(team):
    add_gold(team, 1)
    team.add_items(30)
    while not (hold := team.take("ann")).is_gold:
        submit_answer(hold, "ok")
    question = {"assignment": hold.pk, "ask": True, "note": "Is this a fee?"}
    assert sync(team.browser("ann"), answers=[question])["results"] == [{"assignment": hold.pk}]
    assert team.standing("g0") == ("final", "ok", "import", 0)
    check_project(team.project)

    # The others still meet it meanwhile, and a second question joins the first.
    while not (hold := team.take("bob")).is_gold:
        submit_answer(hold, "ok")
    skip(hold, "Or a deposit?", asks_expert=True)
    answer = {"assignment": team.take("eve", "expert").pk, "label": "ok"}
    look = sync(team.browser("eve"), "expert", answers=[answer])["results"][0]["second_look"]
    assert all(each in look for each in ("Is this a fee?", "Or a deposit?", "The item is gold"))
    assert team.answer("eve", "scam", "expert") == "g0"
    assert (team.item("g0").is_gold, team.standing("g0")[1]) == (True, "scam")
    assert team.take("eve", "expert") is None
    check_project(team.project)


@pytest.mark.one_database
def test_gold_shows_who_is_wrong_where_no_two_reviews_meet(team):
    add_gold(team, 20)
    team.add_items(100)
    team.work(lambda name, key: "ok" if name == "bob" else right_answer(key), ["ann", "bob"])
    team.retrain()
    ann, bob = (ReviewerStats.objects.get(member__name=name) for name in ("ann", "bob"))
    assert (ann.checked, ann.checked_right, bob.checked, bob.checked_right) == (20, 20, 20, 10)
    assert ann.accuracy > 0.9
    assert bob.accuracy < 0.7


def test_only_an_expert_makes_gold_and_only_of_a_certain_label(team):
    team.add_items(1)
    team.answer("ann", "ok")
    with pytest.raises(Conflict, match="Settle it first"):
        set_gold(team.member("eve"), team.item(), True)
    set_label(team.member("eve"), team.item(), "scam")
    with pytest.raises(Forbidden):
        set_gold(team.member("ann"), team.item(), True)
    set_gold(team.member("eve"), team.item(), True)
    set_gold(team.member("lea"), team.item(), False)
    assert [event.rule for event in history_of(team.item())][-2:] == ["gold", "not_gold"]
    assert not team.item().is_gold


def test_importing_gold_needs_labels_overrules_nobody_and_can_be_repeated(team):
    with pytest.raises(Invalid, match="--label-column"):
        team.import_items([{"id": "g0", "text": "about g0 here"}], gold=True)
    team.import_items([{"id": "g0", "text": "about g0 here"}])
    team.answer("ann", "scam")
    assert any("Not made gold" in note for note in add_gold(team, 2).notes)
    steps = len(history_of(team.item("g1")))
    add_gold(team, 2)
    assert [team.item(key).is_gold for key in ("g0", "g1")] == [False, True]
    assert len(history_of(team.item("g1"))) == steps
