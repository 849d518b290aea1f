"""Forms that stay open while somebody else changes the same things."""

import random
from functools import partial
from ipaddress import ip_network

import pytest

from labels.actions.delivery.webhook_settings import add_webhook, update_webhook
from labels.actions.people.members import add_member, update_member
from labels.actions.projects.classes import rename_class, update_class
from labels.actions.projects.projects import update_fields, update_project, update_schedule
from tests.forms import OpenPage
from tests.samples import separable
from tests.teams import together

CONFLICT = "Somebody else set this to"


@pytest.fixture
def visit(team):
    browser = team.browser("lea")
    return lambda address: OpenPage(browser, f"/p/p/{address}")


@pytest.mark.one_database
def test_settings_end_as_if_each_person_had_changed_only_their_own(team, visit):
    options = {
        "name": ["a", "b", "c"], "description": ["", "x\ny", "z"], "hold_minutes": [5, 10, 20],
        "gold_share": [0.0, 0.05, 0.5], "show_ids": [True, False], "blur_images": [True, False],
    }  # fmt: skip
    rng, outcomes = random.Random(0), set()

    def stored():
        project = team.project
        return {name: getattr(project, name) for name in options}

    def some():
        return {name: rng.choice(options[name]) for name in rng.sample(list(options), 3)}

    for _ in range(15):
        page, shown = visit("settings/"), stored()
        update_project(team.project, **some())
        theirs = stored()
        mine = {name: value for name, value in some().items() if value != shown[name]}
        page = page.send(("section", "general"), **mine)
        is_conflict = any(theirs[name] not in (shown[name], mine[name]) for name in mine)
        outcomes.add(is_conflict)
        assert (CONFLICT in page.text) == is_conflict
        if is_conflict:
            assert stored() == theirs
            page.send(("section", "general"))
        assert stored() == theirs | mine
    assert outcomes == {True, False}


def test_a_second_editor_of_the_guidelines_keeps_their_text_and_overwrites_nothing(team, visit):
    update_project(team.project, guidelines="One\r\nTwo ")
    first, second, idle = (visit("guidelines/") for _ in range(3))
    second = second.send(("preview", ""), guidelines="Mine\nmore")
    first.send(guidelines="Theirs")
    idle.send(guidelines=idle["guidelines"])
    second = second.send(guidelines=second["guidelines"])
    assert f"{CONFLICT} “Theirs”" in second.text
    assert second["guidelines"].split() == ["Mine", "more"]
    assert (team.project.guidelines, team.project.guidelines_version) == ("Theirs", 2)
    second.send(guidelines="Mine\nmore")
    assert (team.project.guidelines, team.project.guidelines_version) == ("Mine\nmore", 3)


def test_of_two_saves_at_the_same_moment_one_is_refused(team):
    pages = [OpenPage(team.browser("lea"), "/p/p/guidelines/") for _ in range(2)]
    replies = together(*(partial(each.send, guidelines=f"v{n}") for n, each in enumerate(pages)))
    assert sorted(CONFLICT in each.text for each in replies) == [False, True]
    assert team.project.guidelines_version == 1


@pytest.mark.parametrize("address", ["settings/", "start/flow/"])
def test_the_flow_is_saved_whatever_a_hidden_box_holds(team, visit, address):
    page = visit(address)
    assert "novalidate" in page.text
    refused = page.send(flow="adaptive", budget="0.5")
    assert (refused["flow"], refused["budget"]) == ("adaptive", "0.5")
    assert "Budget, in reviews per item: Ensure this value is greater" in refused.text
    update_project(team.project, budget=3.0, panel_cap=7)
    refused.send(flow="single", panel_cap="")
    project = team.project
    assert (project.flow, project.budget, project.panel_cap) == ("single", 3, 7)
    assert f"{CONFLICT} “Single review”" in page.send(flow="gated").text


def test_a_refused_save_is_explained_above_every_form_and_its_form_comes_first(team, visit):
    page = visit("settings/").send(("section", "schedule"), after_changes="0")
    places = ["Label changes that start a run: Ensure", "<h1>", "<h2>Retraining", "<h2>Flow"]
    assert sorted(places, key=page.text.index) == places
    assert page["after_changes"] == "0"
    update_schedule(team.project, time_zone="Asia/Tokyo", enabled=False)
    page.send(("section", "schedule"), after_changes="9")
    saved = team.project.schedule
    assert (saved.after_changes, str(saved.time_zone), saved.enabled) == (9, "Asia/Tokyo", False)


def test_the_budget_and_the_panel_are_edited_on_their_own_pages(team, visit):
    update_project(team.project, flow="adaptive")
    team.import_labeled(separable(3))
    overview = visit("")
    update_project(team.project, flow="verify")
    verify = visit("verify/")
    update_project(team.project, budget=3.0, panel_cap=7)
    assert verify.send(panel_size=3).address == "/p/p/verify/"
    refused = overview.send(budget="2.5")
    assert (team.project.budget, refused["budget"]) == (3, "2.5")
    assert refused.send(("section", "budget")).address == "/p/p/"
    assert (team.project.budget, team.project.panel_cap, team.project.panel_size) == (2.5, 7, 3)


@pytest.mark.parametrize("address", ["data/", "start/fields/"])
def test_a_field_that_was_hidden_meanwhile_stays_hidden(team, visit, address):
    team.import_labeled(separable(3))
    x, y = (each.pk for each in team.project.fields)
    page = visit(address)
    update_fields(team.project, {"x": {"shown": False, "kind": "text"}})
    refused = page.send(**{f"kind-{x}": "category", f"used-{y}": False})
    assert f"In the field x: Kind: {CONFLICT} “text”" in refused.text
    assert team.project.fields[1].used
    refused.send(**{f"kind-{y}": "number"})
    saved = [("category", False, True), ("number", True, False)]
    assert [(each.kind, each.shown, each.used) for each in team.project.fields] == saved


def test_a_class_keeps_the_name_that_it_was_given_meanwhile(team, visit):
    scam = team.project.classes[1]
    page = visit(f"classes/{scam.pk}/")
    rename_class(scam, "fraud")
    update_class(scam, second_review="always")
    page.send(precision="0.9")
    assert page.send(name="con")["name"] == "con"
    scam.refresh_from_db()
    assert (scam.name, scam.second_review, scam.precision) == ("fraud", "always", 0.9)


def test_a_members_page_undoes_neither_a_removal_nor_a_new_role(team, visit):
    def place():
        return team.member("ann").role, team.member("ann").is_active

    address = f"team/{team.member('ann').pk}/"
    page = visit(address)
    add_member(team.project, "ann", "expert")
    assert CONFLICT in page.send(("action", "keep"), role="lead").text
    page.send(("action", "remove"))
    page.send(("action", "keep"))
    assert place() == ("expert", False)
    visit(address).send(("action", "add"), role="reviewer")
    assert place() == ("reviewer", True)


def test_two_leads_who_remove_each_other_at_once_leave_one(team):
    leads = [team.member("lea"), add_member(team.project, "eve", "lead")]
    together(*(partial(update_member, a, b, is_active=False) for a, b in (leads, leads[::-1])))
    assert team.project.members.filter(role="lead", is_active=True).count() == 1


def test_the_wizard_keeps_a_class_that_was_renamed_meanwhile(team, visit):
    def names():
        return [each.name for each in team.project.classes]

    team.add_items()
    page = visit("start/fields/")
    rename_class(team.project.classes[1], "fraud")
    assert page.send(("stay", ""))["classes"] == "ok, fraud"
    refused = page.send(classes="fine, scam")
    assert f"{CONFLICT} “ok, fraud”" in refused.text
    assert (refused["classes"], names()) == ("fine, scam", ["ok", "fraud"])
    refused.send(("stay", ""))
    assert names() == ["fine", "scam"]


def test_a_webhook_keeps_the_address_that_it_was_given_meanwhile(team, visit, settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    first, theirs, mine = (f"http://127.0.0.1:9/{name}" for name in "abc")
    webhook = add_webhook(team.member("lea"), first)
    page = visit(f"webhooks/{webhook.pk}/")
    update_webhook(team.member("lea"), webhook, url=theirs)
    assert page.send(("action", "move"))["url"] == theirs
    refused = page.send(("action", "move"), url=mine)
    assert (CONFLICT in refused.text, team.project.webhooks.get().url) == (True, theirs)
    refused.send(("action", "move"))
    assert team.project.webhooks.get().url == mine
