"""What followers and erasures are owed when a backup is restored."""

import json
import re
from ipaddress import ip_network

import pytest
from django.db import connection
from standardwebhooks import Webhook as Verifier

from labels.actions.delivery.webhook_settings import (
    add_webhook,
    remove_webhook,
    retry,
    rotate_secret,
    update_webhook,
)
from labels.actions.jobs.dispatch import run_job, silent
from labels.actions.people.members import add_member, set_random_password
from labels.actions.projects.classes import add_classes
from labels.actions.projects.projects import create_project
from labels.actions.retention import backup, restoring
from labels.actions.reviewing.answering import set_label
from labels.models import Heartbeat, Item, Job, Webhook
from tests.invariants import check_project
from tests.receivers import local_receiver
from tests.samples import separable
from tests.shared import ROOT


class Rewind:
    def __init__(self, team):
        self.team, self.file = team, team.folder / "backup.zip"

    def back_up(self):
        with self.file.open("wb") as stream:
            backup.write_backup(stream, silent)

    def restore(self):
        Heartbeat.objects.all().delete()
        gone = backup.restore(self.file, silent, overwrite=True)
        connection.close()
        return gone


@pytest.fixture
def rewind(team, settings):
    settings.HOME = team.folder
    return Rewind(team)


@pytest.fixture
def database_is_lost(monkeypatch):
    monkeypatch.setattr(backup, "save_what_will_be_undone", lambda path: None)


@pytest.fixture
def follow(team, settings):
    """Delivers what waits to the receiver in docs/webhooks.md, and gives whom that has banned."""
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/webhooks.md").read_text(), re.S)[1]
    exec(code, handler := {})
    handler["SCAM"] = team.project.classes[1].pk
    with local_receiver() as receiver:
        hook = add_webhook(team.member("lea"), f"http://127.0.0.1:{receiver.server_port}/")

        def follow():
            deliver(team)
            for body, headers, _ in receiver.requests[follow.seen :]:
                handler["receive"](hook.secret, body, headers)
            follow.seen = len(receiver.requests)
            return handler["banned"]

        follow.seen, follow.receiver = 0, receiver
        yield follow


def deliver(team):
    for hook in Webhook.objects.all():
        retry(team.member("lea"), hook)
        run_job(team.pk, Job.Kind.DELIVER, hook.pk)


def relabel(team, item_id, *labels):
    for label in labels:
        set_label(team.member("eve"), team.item(item_id), label)


def test_the_documented_receiver_ends_with_the_restored_labels(team, rewind, follow, monkeypatch):
    team.import_labeled(separable(4))
    team.import_items([{"id": "open", "x": 0, "y": 0}])
    rewind.back_up()
    relabel(team, "i0", "scam", "ok", "scam")
    relabel(team, "i1", "ok")
    relabel(team, "open", "scam")
    team.import_labeled(separable(2, start=4))
    assert follow() == {"i0", "i3", "open", "i5"}

    with monkeypatch.context() as patch:
        patch.setattr(restoring, "_skip_feed_ahead", None)
        with pytest.raises(TypeError):
            rewind.restore()
    rewind.restore()
    assert follow() == {"i1", "i3"}
    relabel(team, "i0", "scam")
    team.import_labeled(separable(2, start=4))
    assert follow() == {"i0", "i1", "i3", "i5"}

    rewind.restore()
    assert follow() == {"i1", "i3"}
    last = [each["data"] for each in team.api("lea").all("feed/") if each["data"]["id"] == "i0"][-1]
    assert team.api("lea").call("GET", "items/i0/")["sequence"] == last["sequence"]


@pytest.mark.parametrize("was_tried", [False, True])
def test_a_receiver_that_was_behind_is_corrected_too(team, rewind, follow, was_tried):
    team.import_labeled(separable(2))
    rewind.back_up()
    relabel(team, "i0", "scam")
    assert follow() == {"i0", "i1"}
    relabel(team, "i0", "ok")
    if was_tried:
        follow.receiver.status = 503
        deliver(team)
        follow.receiver.status, follow.seen = 204, len(follow.receiver.requests)
    rewind.restore()
    assert follow() == {"i1"}


def test_webhooks_stay_as_they_were_before_the_restore(team, rewind, settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    lea = team.member("lea")
    team.import_labeled(separable(2))
    with local_receiver() as receiver:
        at = f"http://127.0.0.1:{receiver.server_port}"
        moved, removed = (add_webhook(lea, at + path) for path in ("/old", "/removed"))
        rewind.back_up()
        update_webhook(lea, moved, url=f"{at}/moved")
        remove_webhook(lea, removed)
        secrets = {"/moved": rotate_secret(lea, moved)}
        secrets["/added"] = add_webhook(lea, f"{at}/added").secret
        add_webhook(add_member(create_project("later", ["a", "b"]), "lea", "lead"), f"{at}/later")
        relabel(team, "i0", "scam")
        assert rewind.restore() == ["later"]
        deliver(team)
    got = [
        (path, Verifier(secrets[path]).verify(body, headers)["type"])
        for body, headers, path in receiver.requests
    ]
    kinds = ("feed.restored", "label.changed")
    assert sorted(got) == [(path, kind) for path in sorted(secrets) for kind in kinds]


def test_the_id_of_a_class_that_was_undone_goes_to_no_other(team, rewind, database_is_lost):
    rewind.back_up()
    (undone,) = add_classes(team.project, ["spam"])
    rewind.restore()
    (added,) = add_classes(team.project, ["friendly"])
    assert added.pk > undone.pk
    team.add_items()
    relabel(team, "i0", "friendly")
    assert [each["data"]["class_id"] for each in team.api("lea").all("feed/")] == [added.pk]
    check_project(team.project)


def test_with_the_database_lost_it_is_told_of_the_restore_and_drops_no_later_change(
    team, rewind, follow, database_is_lost
):
    team.import_labeled(separable(2))
    rewind.back_up()
    relabel(team, "i0", "scam", "ok", "scam", "ok")
    assert follow() == {"i1"}
    rewind.restore()
    relabel(team, "i0", "scam")
    assert follow() == {"i0", "i1"}
    assert "feed.restored" in [json.loads(body)["type"] for body, *_ in follow.receiver.requests]
    check_project(team.project)


def test_a_cursor_from_after_the_backup_is_refused_however_the_feed_grows(
    team, rewind, database_is_lost
):
    team.import_labeled(separable(2))
    lea = team.api("lea")
    cursors = [lea.call("GET", "feed/")["cursor"]]
    rewind.back_up()
    for _ in range(2):
        relabel(team, "i0", "scam", "ok")
        cursors.append(lea.call("GET", f"feed/?cursor={cursors[0]}")["cursor"])
        rewind.restore()
    team.import_labeled(separable(7, start=2))
    assert len(lea.all(f"feed/?cursor={cursors[0]}")) == 7
    for cursor in cursors[1:]:
        assert "restored" in lea.call("GET", f"feed/?cursor={cursor}", expect=409)["detail"]
    assert len(lea.all("feed/?limit=2")) == 9


@pytest.mark.parametrize("lost", ["the database", "the home's list"])
def test_what_was_erased_since_the_backup_is_erased_again(request, team, rewind, lost):
    team.add_items(2)
    team.answer("ann", "ok")
    lea, ann = team.api("lea"), team.member("ann")
    rewind.back_up()
    lea.call("DELETE", "items/i0/", expect=204)
    lea.call("DELETE", f"members/{ann.pk}/", expect=204)
    lea.call("POST", f"members/{ann.pk}/anonymize/")
    if lost == "the database":
        request.getfixturevalue("database_is_lost")
    else:
        (team.folder / "erased.jsonl").unlink()
    rewind.restore()
    assert {each.external_id: "about" in each.data for each in Item.objects.all()} == {
        "i0": False,
        "i1": True,
    }
    ann.refresh_from_db()
    assert (ann.name, ann.user) == (f"anonymous #{ann.pk}", None)
    check_project(team.project)


def test_a_revoked_token_and_an_old_password_do_not_come_back(team, rewind):
    ann, bob, user = team.api("ann"), team.api("bob"), team.member("ann").user
    set_random_password(user)
    rewind.back_up()
    current = set_random_password(user)
    user.tokens.all().delete()
    rewind.restore()
    ann.call("GET", "/projects/", expect=401)
    bob.call("GET", "/projects/")
    assert team.member("ann").user.check_password(current)
