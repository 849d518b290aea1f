import re

import pytest

from labels.actions.projects.projects import update_fields, update_project
from labels.actions.reviewing.answering import submit_answer
from labels.models import Item
from tests.teams import sync

SECRETS = {"id": "secret-id", "p_ok": "0.123456", "p_scam": "0.876544", "note": "secret note"}


@pytest.fixture
def team(new_team):
    team = new_team("gated")
    team.import_items([{**SECRETS, "text": "plain words here"}], probabilities="p_")
    update_fields(team.project, {"note": {"shown": False}})
    team.open_gate({"secret-id": 0.01})
    Item.objects.update(draw=0.0)
    return team


def test_first_second_and_third_reviews_look_the_same_in_the_api(team):
    for name, label in [("ann", "ok"), ("bob", "scam"), ("cat", "ok")]:
        client = team.api(name)
        task = client.next().json()
        number = task.pop("assignment")
        assert task == {"data": {"text": "plain words here"}, "choices": ["ok", "scam"]}
        assert client.review(number, label=label).json() == {"assignment": number, "label": label}


def test_they_look_the_same_on_the_page(team):
    seen = set()
    for name, label in [("ann", "ok"), ("bob", "scam"), ("cat", "ok")]:
        browser = team.browser(name)
        reply = sync(browser)
        (task,) = reply["tasks"]
        assert set(task) == {"assignment", "html"}
        seen.add(task["html"])
        page = browser.get("/p/p/review/").text + str(reply)
        assert not re.search("secret|0\\.123456|0\\.876544|audit|gate", page)
        submit_answer(team.take(name), label)
    (html,) = seen
    assert "plain words here" in html


@pytest.mark.parametrize("page", ["", "data/", "item/?id=secret-id", "labels.csv", "expert/"])
def test_a_reviewer_cannot_open_the_other_pages(team, page):
    assert team.browser("lea").get(f"/p/p/{page}").status_code == 200
    assert team.browser("ann").get(f"/p/p/{page}").status_code == 403


def test_a_reviewer_cannot_look_an_item_up_or_take_an_experts_work(team):
    ann = team.api("ann")
    known, unknown = (ann.get(f"/api/v1/projects/p/items/{each}/") for each in ["secret-id", "x"])
    assert (known.status_code, known.json()) == (403, unknown.json())
    assert ann.next("?queue=expert").status_code == 403
    assert team.browser("ann").get("/admin/labels/item/").status_code == 302


def test_the_lead_can_show_ids(team):
    update_project(team.project, show_ids=True)
    assert team.api("ann").next().json()["data"]["id"] == "secret-id"


def test_file_names_and_other_ids_start_hidden_but_a_web_address_does_not(new_team):
    team = new_team(slug="files")
    shown = {"text": "plain words here", "link": "https://example.com/offer.html"}
    team.import_items(
        [{**shown, "item_id": "scam-1", "from": "my data/scam/1.TXT", "path": "scam/1"}]
    )
    assert team.api("ann").next(slug="files").json()["data"] == shown
    assert {each.name for each in team.project.fields if each.used} == set(shown)
