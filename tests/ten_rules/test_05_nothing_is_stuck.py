import re
from datetime import timedelta

from django.db.models import F
from django.utils.html import strip_tags

from labels.actions.people.members import add_member, update_member
from labels.actions.sweeping import sweep
from labels.models import Assignment

PAIR = {"ann": "reviewer", "bob": "reviewer", "lea": "lead"}


def test_an_expired_hold_goes_to_the_next_reviewer_with_no_worker_running(new_team):
    team = new_team("single")
    team.add_items()
    hold = team.take("ann")
    assert team.take("bob") is None
    team.expire(hold)
    assert team.answer("bob", "ok") == "i0"


def test_the_sweep_frees_expired_holds(team):
    team.add_items()
    team.expire(team.take("ann"))
    sweep()
    assert (Assignment.objects.get().state, team.item().free_slots) == ("lapsed", 2)


def test_a_tie_in_a_team_of_two_goes_to_the_experts(new_team):
    team = new_team(staff=PAIR)
    team.add_items()
    team.answer("ann", "ok")
    team.answer("bob", "scam")
    assert team.standing() == ("expert", None, "", 2)
    team.answer("lea", "scam", "expert")
    assert team.standing() == ("final", "scam", "expert", 2)


def test_an_item_that_everybody_skipped_goes_to_the_experts(team):
    team.add_items()
    for name in ["ann", "bob", "cat"]:
        assert team.standing()[0] == "open"
        team.skip(name)
        assert team.take(name) is None
    assert team.take("eve", "expert").item == team.item()


def test_a_team_of_one_can_finish(new_team):
    team = new_team(staff={"lea": "lead"})
    team.add_items()
    team.answer("lea", "ok")
    team.answer("lea", "ok", "expert")
    assert team.standing() == ("final", "ok", "expert", 1)


def test_items_follow_the_team_as_it_shrinks_and_grows(new_team):
    team = new_team(staff=PAIR)
    team.add_items()
    team.answer("ann", "ok")
    team.take("bob")
    update_member(team.member("bob"), role="reviewer", is_active=False)
    assert team.standing()[0] == "expert"
    add_member(team.project, "cat", "reviewer")
    assert team.standing()[0] == "open"
    team.answer("cat", "ok")
    assert team.standing() == ("final", "ok", "majority", 2)


def test_the_lead_sees_what_waits_for_whom_and_whether_a_worker_runs(new_team):
    team = new_team(staff=PAIR)
    team.add_items(5)
    team.answer("ann", "ok")
    team.answer("bob", "scam")
    team.answer("ann", "ok")
    page = team.browser("lea").get("/p/p/")
    counts = dict(re.findall("<dt>([^<]*)</dt><dd>([^<]*)", page.text))
    assert counts["Not started"] == "3"
    assert counts["With a reviewer now, or in need of another review"] == "1"
    assert counts["Ties"] == "0"
    assert counts["In need of a review, with no reviewer left"] == "1"
    open_to = {row.member.name: row.can_take for row in page.context["team"]}
    assert open_to == {"ann": 0, "bob": 1, "lea": 2}
    assert "No worker has reported" in page.text
    sweep()
    assert "No worker has reported" not in team.browser("lea").get("/p/p/").text


def test_an_experts_skip_is_shown_to_the_lead_and_ends_after_a_day(new_team):
    team = new_team(staff={"lea": "lead"})
    team.add_items()
    team.answer("lea", "ok")
    team.skip("lea", "expert")
    assert team.take("lea", "expert") is None
    assert "lea skipped 1 item." in strip_tags(team.browser("lea").get("/p/p/").text)
    assert "lea skipped it" in strip_tags(team.browser("lea").get("/p/p/item/?id=i0").text)
    Assignment.objects.update(skipped_at=F("skipped_at") - timedelta(hours=25))
    assert team.take("lea", "expert")
