import threading

import pytest
from django.db import transaction

from labels.actions.locks import lock_items
from labels.actions.projects.projects import update_project
from labels.actions.reviewing.answering import submit_answer
from labels.actions.reviewing.assigning import take_next
from labels.errors import Conflict
from labels.models import Assignment
from tests.teams import is_anybody_waiting_for_a_lock, together


def test_started_items_come_first_then_priority_then_the_oldest_import(team):
    team.add_items(3)
    team.add_items(3, start=3)
    started = team.answer("ann", "ok")
    team.import_items([{"id": "urgent", "text": "now", "rank": 5}], priority_column="rank")
    order = [team.answer("bob", "ok") for _ in range(7)]
    assert order[:2] == [started, "urgent"]
    assert {started, *order[2:4]} == {"i0", "i1", "i2"}
    assert set(order[4:]) == {"i3", "i4", "i5"}


def test_asking_again_gives_the_same_holds_in_the_same_order(team):
    team.add_items(9)
    first = take_next(team.member("ann"), ahead=2)
    assert len({task.assignment_id for task in first}) == 3
    assert take_next(team.member("ann"), ahead=2) == first
    assert take_next(team.member("ann")) == first[:1]


@pytest.mark.parametrize("stage", ["unstarted", "started", "escalated"])
def test_the_last_item_is_handed_out_although_another_request_has_locked_it(team, stage):
    team.add_items()
    if stage == "started":
        team.take("ann")
    elif stage == "escalated":
        for name in ("ann", "bob", "cat"):
            team.skip(name)
    is_locked, is_answered = threading.Event(), threading.Event()

    def keep_it_busy():
        with transaction.atomic():
            lock_items([team.item().pk])
            is_locked.set()
            while not (is_anybody_waiting_for_a_lock() or is_answered.wait(0.001)):
                pass

    def ask():
        is_locked.wait()
        try:
            return team.take("eve", "expert" if stage == "escalated" else "review")
        finally:
            is_answered.set()

    error, hold = together(keep_it_busy, ask)
    assert (error, hold.item) == (None, team.item())


def test_asking_again_renews_a_hold_that_nobody_has_taken(new_team):
    team = new_team("single")
    team.add_items()
    hold = team.take("ann")
    team.expire(hold)
    assert team.take("ann") == hold
    assert team.take("bob") is None


def test_a_late_answer_counts_while_a_slot_is_free(team):
    team.add_items()
    late = team.take("ann")
    team.expire(late)
    team.answer("bob", "ok")
    assert Assignment.objects.get(pk=late.pk).state == "lapsed"
    assert submit_answer(late, "ok").is_new
    assert team.standing() == ("final", "ok", "majority", 2)


def test_a_late_answer_takes_the_slot_of_a_later_holder_who_is_also_late(new_team):
    team = new_team("single")
    team.add_items()
    team.expire(first := team.take("ann"))
    team.expire(second := team.take("bob"))
    submit_answer(first, "ok")
    with pytest.raises(Conflict):
        submit_answer(second, "scam")
    assert team.standing() == ("final", "ok", "review", 1)


def test_an_imported_label_asks_for_no_review(team):
    team.import_labeled([{"id": "i0", "text": "some words", "label": "ok"}])
    assert team.take("ann") is None


def test_a_project_with_no_classes_says_so(new_team):
    team = new_team(classes=[])
    team.add_items()
    with pytest.raises(Conflict, match="at least two classes"):
        team.take("ann")


def test_a_change_of_flow_applies_to_open_items_and_leaves_final_ones(team):
    team.add_items(3)
    waiting = team.answer("ann", "scam")
    hold = team.take("bob")
    update_project(team.project, flow="single")
    assert team.standing(waiting) == ("final", "scam", "review", 1)
    with pytest.raises(Conflict):
        submit_answer(hold, "ok")
    update_project(team.project, flow="two_then_tiebreak")
    assert team.standing(waiting) == ("final", "scam", "review", 1)
    assert team.standing(team.answer("ann", "ok"))[0] == "open"
