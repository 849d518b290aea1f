import re
from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection
from django.test import Client

from labels.actions.people.voiding import void_reviews
from labels.actions.retention.erasing import anonymize
from labels.actions.reviewing.answering import set_label, skip, submit_answer
from labels.errors import Conflict, Invalid
from labels.formats.images import pictures
from labels.models import Flag, Member, Review, User
from tests.samples import picture, separable

SECRET = "Zebulon Quax"


def everything_stored():
    stored = str([list(model.objects.values()) for model in apps.get_models()]).encode()
    if connection.vendor == "sqlite":
        name = Path(connection.settings_dict["NAME"])
        stored += b"".join(each.read_bytes() for each in name.parent.glob(f"{name.name}*"))
    return stored


def test_an_erased_item_leaves_no_trace_but_its_counts_and_is_not_brought_back(team, settings):
    settings.MEDIA_ROOT = team.folder / "stored"
    rows = [row | {"label": "", "photo": ""} for row in separable(40)]
    rows[0] |= {"y": SECRET, "photo": pictures.as_data_uri(picture(side=60))}
    assert SECRET in str(team.import_items(rows).notes)
    team.import_reviews(("i0", "ann", "scam"))
    skip(team.take("cat"), f"I know {SECRET}")
    team.answer("bob", "scam")
    set_label(team.member("eve"), team.item(), "scam", f"{SECRET} again")
    lea = team.api("lea")
    before, row = lea.call("GET", "summary/"), team.export()["i0"]

    for _ in range(2):
        lea.call("DELETE", "items/i0/", expect=204)
    assert SECRET.encode() not in everything_stored()
    assert not list(settings.MEDIA_ROOT.rglob("*.png"))
    assert lea.call("GET", "summary/") == before
    assert [each["text"] for each in lea.all("log/") if each["topic"] == "erasures"] == [
        "Erased 'i0'."
    ]
    assert team.import_items(rows).counts["erased"] == 1
    assert team.export()["i0"] == row | {"data": {}}


def test_an_erased_item_is_handed_to_nobody(team):
    team.import_labeled(separable(60, flipped=2))
    team.add_items(start=60)
    team.retrain()
    held, lea = team.take("ann"), team.api("lea")
    lea.call("POST", "referrals/", {"ids": ["i2"], "to": "experts"})
    assert lea.call("POST", "erasures/", {"ids": ["i0", "i2", "i60"]}) == {"count": 3}
    with pytest.raises(Conflict):
        submit_answer(held, "ok")
    assert (team.standing("i60")[0], team.take("bob")) == ("excluded", None)
    assert team.retrain().figures["labeled"] == 58
    assert Flag.objects.get(state="open").item.external_id == "i1"
    handed = set()
    team.work(lambda _, item_id: handed.add(item_id) or "ok", ["eve"], "expert")
    assert handed & {"i0", "i1", "i2", "i60"} == {"i1"}


def test_voiding_still_withdraws_an_erased_items_label(team):
    team.add_items()
    team.work(lambda *_: "scam")
    team.browser("lea").post("/p/p/item/?id=i0", {"erase": ""})
    assert (team.standing()[:2], team.item().data) == (("final", "scam"), "{}")
    void_reviews(team.member("lea"), team.member("ann"))
    assert team.standing()[:2] == ("excluded", None)
    assert team.api("lea").all("feed/")[-1]["type"] == "label.withdrawn"


def test_a_departed_reviewers_name_is_gone_and_their_reviews_count_once(new_team):
    name = "zebulon.quax"
    team = new_team(staff={name: "reviewer", "ann": "reviewer", "lea": "lead"})
    team.add_items(2)
    team.import_reviews(("i0", name, "ok"), ("i0", "ann", "ok"))
    team.answer(name, "scam")
    team.api(name)
    Client().post("/sign-in/", {"username": name, "password": "wrong"})
    member, lea, before = team.member(name), team.api("lea"), team.export()
    lea.call("POST", f"members/{member.pk}/anonymize/", expect=409)
    lea.call("DELETE", f"members/{member.pk}/", expect=204)
    reply = lea.call("POST", f"members/{member.pk}/anonymize/")
    assert (reply["name"], reply["reviews"]) == (f"anonymous #{member.pk}", 2)
    assert name.encode() not in everything_stored()
    assert f"Removed {reply['name']}." in str(lea.all("log/"))

    team.import_reviews(("i0", name.upper(), "ok"))
    assert (team.export(), Review.objects.count(), Member.objects.count()) == (before, 3, 3)


def test_an_account_that_another_project_needs_stays(new_team, team):
    new_team(slug="other")
    Member.objects.filter(pk=team.member("ann").pk).update(is_active=False)
    anonymize(team.member("ann"), None)
    assert User.objects.get(username="ann").memberships.get().project.slug == "other"


def test_a_report_forgets_a_cell_that_was_stored_otherwise_than_it_was_typed(team):
    (ambiguous := team.folder / "a.csv").write_text("id;paid\ni0;7,654\n")
    with pytest.raises(Invalid, match="could be"):
        team.import_file(ambiguous)
    entry = team.import_items([{"id": "i0", "paid": "7.654", "share": "0,5"}])
    assert "7.654" in str(entry.notes)
    with pytest.raises(Invalid, match="Zebulon"):
        team.import_labeled([{"id": "i0", "paid": "1", "label": f"it's {SECRET}"}])
    team.api("lea").call("DELETE", "items/i0/", expect=204)
    reports = str([(each["message"], each["notes"]) for each in team.api("lea").all("imports/")])
    assert not re.search(r"7[.,]?654|Zebulon", reports)
    assert "'paid'" in reports
