"""Archiving a project, and deleting it."""

import threading
from datetime import timedelta
from ipaddress import ip_network

import pytest
from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from labels.actions.delivery.webhook_settings import add_webhook
from labels.actions.importing import indexing
from labels.actions.importing.uploads import keep_upload, queue_upload
from labels.actions.jobs.dispatch import doing_job, run_job, silent
from labels.actions.people.inviting import invite
from labels.actions.people.voiding import void_reviews
from labels.actions.projects.classes import add_classes, merge_classes
from labels.actions.projects.projects import set_archived, update_project
from labels.actions.retention import deleting
from labels.actions.retention.deleting import delete_project
from labels.actions.reviewing.counting import add_deltas
from labels.actions.sweeping import sweep
from labels.db import search_index
from labels.errors import Conflict, NotFound
from labels.formats import FileOptions
from labels.formats.images import pictures
from labels.models import (
    Deletion,
    Delivery,
    Import,
    Item,
    Job,
    OutboxEvent,
    Project,
    Restore,
    Run,
    Schedule,
    Score,
    StagedAnswer,
    Token,
    User,
)
from labels.queries.reviewing.counters import item_key
from tests.forms import OpenPage
from tests.samples import picture, separable, write_csv
from tests.teams import is_anybody_waiting_for_a_lock, together

# A table that is added must join `fill` or this list, so that deleting does not forget it.
LEFT_EMPTY = {"Heartbeat", "Submission"}


def fill(team, monkeypatch):
    """With rows in nearly every table, and each kind of stored file."""
    monkeypatch.setattr(settings, "WEBHOOK_NETWORKS", [ip_network("127.0.0.1")])
    monkeypatch.setattr(indexing, "FEWEST_TO_INDEX", 10)
    lea = team.member("lea")
    webhook = add_webhook(lea, "http://127.0.0.1:9/")
    update_project(team.project, lea, guidelines="Be fair", flow="adaptive")
    rows = separable(40, flipped=2)
    team.import_labeled(rows)
    team.import_items([{"id": "photo", "photo": pictures.as_data_uri(picture(side=200))}])
    team.import_reviews(("i5", "ann", "scam"), ("i5", "old", "ok"))
    guesses = write_csv(team.folder / "p.csv", [{"id": row["id"], "m": "ok"} for row in rows])
    team.import_file(guesses, Import.Kind.PREDICTIONS)
    team.answer("bob", "ok")
    void_reviews(lea, team.member("bob"))
    merge_classes(*add_classes(team.project, ["spam"]), team.project.classes[1])
    team.retrain()
    team.answer("eve", "ok", "expert")
    dropped = Run.objects.create(project_id=team.pk, started_at=timezone.now(), is_dropped=True)
    Score.objects.create(run=dropped, item=team.item(), probabilities=b"")
    run_job(team.pk, Job.Kind.INDEX)
    invite(lea, "reviewer")
    keep_upload(team.project, Import.Kind.ITEMS, ContentFile(b"id\n1\n", "a.csv"))
    for about_a_run in (True, False):
        told = OutboxEvent.objects.filter(project=team.pk, item__isnull=about_a_run).first()
        Delivery.objects.create(webhook=webhook, announcement=told)
    StagedAnswer.objects.create(imported_in=team.project.imports.first(), item=team.item())
    numbers = ("last_announcement_id", "last_position", "new_position", "sequence_offset")
    Restore.objects.create(
        project_id=team.pk, created_at=timezone.now(), **dict.fromkeys(numbers, 0)
    )


def everything(folder):
    """Each table's keys, and the stored files."""
    tables = set(apps.get_app_config("labels").get_models()) - {User, Token, Deletion}
    held = {each.__name__: set(each.objects.values_list("pk", flat=True)) for each in tables}
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT rowid FROM {search_index.TABLE}")
        held["search"] = set(cursor.fetchall())
    return held | {"files": {each for each in (folder / "files").rglob("*") if each.is_file()}}


def test_a_deletion_that_is_killed_again_and_again_removes_all_and_no_more(new_team, monkeypatch):
    fill(kept := new_team(slug="kept"), monkeypatch)
    labels, before = kept.export(), everything(kept.folder)
    assert {name for name, rows in before.items() if not rows} <= LEFT_EMPTY
    fill(team := new_team(), monkeypatch)
    own_files = everything(team.folder)["files"] - before["files"]
    assert {each.relative_to(team.folder).parts[1] for each in own_files} == {
        "images",
        "models",
        "uploads",
    }
    monkeypatch.setattr(deleting, "MOST_ITEMS_AT_ONCE", 0)
    monkeypatch.setattr(deleting, "ROWS_PER_STEP", 15)
    lea, ann = team.api("lea"), team.api("ann")
    lea.call("DELETE", "", expect=400)
    lea.call("DELETE", "?confirm=kept", expect=400)
    lea.call("DELETE", "?confirm=p", expect=204)
    assert Item.objects.filter(project=team.pk).count() == 41
    assert ann.next().status_code == 404
    assert [each["slug"] for each in lea.all("/projects/")] == ["kept"]

    calls, delete_rows = [], deleting.delete_rows

    def dying(*arguments):
        calls.append(arguments)
        if len(calls) % 11 == 0:
            raise KeyboardInterrupt
        delete_rows(*arguments)

    monkeypatch.setattr(deleting, "delete_rows", dying)
    deaths = 0
    while Job.objects.filter(kind="delete").update(due_at=timezone.now()):
        try:
            run_job(team.pk, Job.Kind.DELETE)
        except KeyboardInterrupt:
            deaths += 1
    assert deaths > 3
    assert everything(kept.folder) == before
    assert kept.export() == labels
    deletion = Deletion.objects.get()
    assert (deletion.project, deletion.items, deletion.by.username) == (None, 41, "lea")


def test_a_deletion_waits_for_a_running_job_and_frees_the_name_at_once(new_team, team):
    team.add_items()
    with doing_job(team.pk, Job.Kind.RETRAIN, "command", silent):
        delete_project(team.project, team.member("lea").user, confirmation=" P ")
        sweep()
        assert Item.objects.count() == 1
        with pytest.raises(NotFound), doing_job(team.pk, Job.Kind.RETRAIN, "command", silent):
            pass
        again = new_team()
    Job.objects.filter(kind="delete").update(due_at=timezone.now())
    run_job(team.pk, Job.Kind.DELETE)
    assert (Project.objects.get().pk, Item.objects.count()) == (again.pk, 0)


def test_a_deletion_and_the_commit_of_a_jobs_step_do_not_deadlock(team):
    team.add_items()
    project, lea, is_locked = team.project, team.member("lea").user, threading.Event()

    def step():
        with transaction.atomic():
            add_deltas(team.pk, {item_key(Item()): 1})
            assert project.jobs.update(progress="Nearly done.")
            is_locked.set()
            while not is_anybody_waiting_for_a_lock():
                pass

    def delete():
        is_locked.wait(5)
        delete_project(project, lea, confirmation="p")

    assert together(step, delete) == [None, None]
    assert not Project.objects.exists()


def test_a_lead_archives_unarchives_and_deletes_on_the_page(team):
    team.add_items(2)
    lea = team.browser("lea")
    page = OpenPage(lea, "/p/p/closing/").send(("action", "archive"))
    assert "<h2>Archived</h2>" in lea.get("/").text
    assert "/p/p/" not in team.browser("ann").get("/").text
    page = page.send(("action", "unarchive"))
    assert team.take("ann")
    assert [str(each) for each in team.project.changes.filter(by__name="lea").order_by("id")] == [
        "Archived the project.",
        "Unarchived the project.",
    ]
    assert "confirm with its short name" in page.send(("action", "delete"), confirmation="q").text
    assert page.send(("action", "delete"), confirmation="p").address == "/projects/"
    assert not Project.objects.exists()
    assert lea.get("/projects/new/").status_code == 200
    Deletion.objects.update(created_at=timezone.now() - timedelta(days=8))
    assert lea.get("/projects/new/").status_code == 403


def test_an_archived_project_is_read_and_not_changed(team):
    team.import_labeled(separable(30))
    team.add_items(3, start=30)
    link, ann, lea = invite(team.member("lea"), "reviewer")[0], team.api("ann"), team.api("lea")
    ann.review(answered := ann.next().json()["assignment"], label="ok")
    held, labels = ann.next().json()["assignment"], team.export()
    assert lea.call("POST", "archive/")["archived"]

    assert [ann.review(each, label="ok").status_code for each in (answered, held)] == [200, 409]
    assert "is archived" in ann.next().json()["detail"]
    assert "no longer works" in Client().get(link).text
    for method, address, body in [
        ("PATCH", "", {"flow": "single"}),
        ("PATCH", "items/i0/", {"label": "scam"}),
        ("PATCH", f"classes/{team.project.classes[0].pk}/", {"name": "fine"}),
        ("POST", "items/", [{"id": "new", "text": "hello"}]),
        ("POST", "runs/", None),
        ("POST", f"members/{team.member('ann').pk}/void/", None),
    ]:
        assert "is archived" in lea.call(method, address, body, expect=409)["detail"]
    with pytest.raises(Conflict):
        team.retrain()
    Schedule.objects.update(after_changes=1, nightly_due_at=timezone.now() - timedelta(hours=1))
    sweep()
    assert not Job.objects.filter(kind="retrain").exists()
    assert team.export() == labels
    lea.call("DELETE", "items/i1/", expect=204)
    lea.call("DELETE", f"members/{team.member('bob').pk}/", expect=204)

    assert not lea.call("DELETE", "archive/")["archived"]
    assert ann.review(held, label="ok").status_code == 201
    sweep()
    assert Job.objects.get(kind="retrain").due_at


def test_archiving_waits_for_an_import(team):
    upload = keep_upload(team.project, Import.Kind.ITEMS, ContentFile(b"id\n1\n", "a.csv"))
    queue_upload(upload, FileOptions())
    with pytest.raises(Conflict, match="import is in progress"):
        set_archived(team.project, True)
