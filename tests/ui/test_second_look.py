"""What an expert is told before their answer counts, and what the history then says of it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from labels.actions.people.voiding import suspend
from labels.actions.projects.classes import add_classes, merge_classes
from labels.actions.projects.projects import update_project
from labels.actions.retention.erasing import erase_items
from labels.actions.reviewing.answering import set_label, skip
from labels.actions.reviewing.referring import ask_for_another_review, send_to_experts
from labels.models import Assignment, Item, Review
from labels.queries.items.history import history_of
from tests.invariants import check_project
from tests.samples import separable
from tests.teams import sync


def take(team):
    (task,) = sync(team.browser("eve"), "expert")["tasks"]
    return task


def say(team, task, label, **more):
    answers = [{"assignment": task["assignment"], "label": label, **more}]
    return sync(team.browser("eve"), "expert", answers=answers, wants="nothing")["results"][0]


def reload(team):
    sync(team.browser("eve"), "expert", wants="release")
    return take(team)


def answers_in_history(team):
    events = history_of(team.item())
    return [each.text for each in events if each.event in ("blind_answer", "expert_answer")]


@pytest.fixture
def tied(team):
    team.add_items()
    votes = [("i0", f"voter-{n}", ("ok", "scam")[n % 2]) for n in range(4)]
    team.import_reviews(*votes)
    return team


@pytest.mark.parametrize("has_looked", [False, True])
def test_an_expert_is_told_at_once_that_another_has_settled_the_item(tied, has_looked):
    task = take(tied)
    if has_looked:
        assert "The reviews are tied." in say(tied, task, "ok")["second_look"]
    set_label(tied.member("lea"), tied.item(), "scam")
    result = say(tied, task, "ok", confirmed=has_looked)
    assert "Meanwhile, lea answered 'scam' as an expert." in result["refused"]
    assert "second_look" not in result

    # Their old hold is not taken up again, or its answer would overwrite lea's unseen.
    send_to_experts(tied.member("lea"), Item.objects.all())
    again = take(tied)
    assert again["assignment"] != task["assignment"]
    assert "refused" in say(tied, task, "ok", confirmed=True)
    assert tied.standing()[1] == "scam"


def test_a_tie_that_a_review_broke_is_not_called_flagged_and_can_still_be_settled(tied):
    task = take(tied)
    tied.import_reviews(("i0", "voter-5", "scam"))
    assert "It no longer waits for an expert" in say(tied, task, "ok")["second_look"]
    assert say(tied, task, "ok", confirmed=True) == {"assignment": task["assignment"]}
    assert tied.standing()[:3] == ("final", "ok", "expert")


def test_a_flag_that_closed_meanwhile_is_called_so(new_team):
    team = new_team(check_size=0)
    team.import_labeled(separable(100, flipped=4))
    team.retrain()
    task = take(team)
    given = Assignment.objects.get(pk=task["assignment"]).item.label.name
    update_project(team.project, flag_cap=0)
    look = say(team, task, "ok" if given == "scam" else "scam")["second_look"]
    assert "It was flagged, but the flag has been closed meanwhile." in look


@pytest.mark.parametrize(
    ("review", "send", "why"),
    [
        ("ok", send_to_experts, "Somebody asked for an expert."),
        ("scam", ask_for_another_review, "A review disputes the imported label."),
        (None, ask_for_another_review, "No reviewer was left"),
    ],
)
def test_an_imported_label_is_disputed_only_by_a_review_that_differs(team, review, send, why):
    team.import_labeled([{"id": "i0", "text": "about i0 here", "label": "ok"}])
    team.import_reviews(("i0", "voter", "ok"))
    send(team.member("lea"), Item.objects.all())
    if review == "scam":
        team.answer("ann", review)
    for name in () if review else ("ann", "bob", "cat"):
        team.skip(name)
    assert why in say(team, take(team), "scam")["second_look"]


def test_a_reload_returns_to_the_second_look_and_only_the_first_answer_was_blind(tied):
    task = take(tied)
    assert "voter-" not in task["html"] + reload(tied)["html"]
    Assignment.objects.update(handed_at=timezone.now() - timedelta(minutes=5))
    before = timezone.now()
    say(tied, task, "ok", note="a hunch")
    (first,) = (each for each in history_of(tied.item()) if each.event == "blind_answer")
    assert before <= first.at <= timezone.now()
    assert first.text == "eve said ok blind. It is unconfirmed, and does not count. Note: a hunch"

    again = reload(tied)
    assert again["assignment"] == task["assignment"]
    assert all(each in again["html"] for each in ("You said “<bdi>ok", "voter-3", "a hunch"))
    say(tied, again, "scam", confirmed=True)
    assert answers_in_history(tied) == [
        "eve answered scam as an expert, after seeing the reviews (blind: ok)."
    ]
    check_project(tied.project)


def test_an_answer_is_not_blind_when_the_item_returns_after_a_second_look(tied):
    say(tied, task := take(tied), "ok")
    skip(Assignment.objects.get(pk=task["assignment"]))
    Assignment.objects.update(skipped_at=timezone.now() - timedelta(days=2))
    say(tied, task := take(tied), "scam")
    assert answers_in_history(tied)[1] == "eve said scam. It is unconfirmed, and does not count."
    say(tied, task, "ok", confirmed=True)
    assert answers_in_history(tied) == [
        "eve said ok blind. It is unconfirmed, and does not count.",
        "eve answered ok as an expert, after seeing the reviews (first: scam).",
    ]


def test_the_history_names_no_reviews_where_there_were_none(team):
    team.import_labeled([{"id": "i0", "text": "about i0 here", "label": "ok"}])
    send_to_experts(team.member("lea"), Item.objects.all())
    say(team, task := take(team), "scam")
    say(team, task, "scam", confirmed=True)
    team.import_reviews(("i0", "voter", "ok"))
    assert answers_in_history(team) == ["eve answered scam as an expert, after a second look."]


def test_a_first_answer_follows_a_merge_and_its_note_an_erasure(tied):
    (spam,) = add_classes(tied.project, ["spam"])
    say(tied, take(tied), "spam", note="it quotes the text")
    merge_classes(spam, tied.project.classes[1])
    assert "You said “<bdi>scam" in reload(tied)["html"]
    erase_items(tied.project, Item.objects.all(), None)
    assert "quotes" not in str(history_of(tied.item()))


def test_a_suspended_expert_is_shown_no_reviews(tied):
    task = take(tied)
    suspend(tied.member("lea"), tied.member("eve"))
    assert "suspended" in say(tied, task, "ok")["refused"]
    assert not Review.objects.filter(kind="expert").exists()
