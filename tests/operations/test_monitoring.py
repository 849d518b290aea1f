import json
import logging

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from prometheus_client.parser import text_string_to_metric_families

from labels.actions.importing import lifecycle
from labels.actions.jobs.dispatch import run_job
from labels.api import items
from labels.models import Import, Job, Review
from reviewflow import middleware
from reviewflow.logs import JsonLines
from tests.samples import picture, separable, write_zip


def fail_with(error):
    def fail(*arguments, **options):
        raise error

    return fail


def test_the_probes_answer_by_any_host_name_and_readiness_needs_the_database(
    team, client, monkeypatch
):
    def probes():
        return [
            client.get(f"/health/{each}", HTTP_HOST="10.1.2.3").status_code
            for each in ("live", "ready")
        ]

    assert probes() == [200, 200]
    monkeypatch.setattr(middleware, "is_behind", fail_with(OperationalError()))
    assert probes() == [200, 503]


def test_metrics_need_their_token_and_give_the_queues_and_the_last_good_run(team, client, settings):
    team.import_labeled(separable(30))
    team.add_items(3, start=30)
    team.answer("ann", "ok")
    run = team.retrain()
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 403
    settings.METRICS_TOKEN = "long-and-random"
    text = client.get("/metrics", headers={"Authorization": "Bearer long-and-random"}).text
    values = {
        (each.name.removeprefix("reviewflow_"), each.labels.get("queue")): each.value
        for family in text_string_to_metric_families(text)
        for each in family.samples
    }
    assert values["queue_depth", "review"] == 3
    assert min(values["queue_depth", "expert"], values["oldest_wait_seconds", "expert"]) > 0
    assert (
        values["oldest_wait_seconds", "review"]
        > values["worker_heartbeat_timestamp_seconds", None]
        == 0
    )
    assert values["last_good_run_timestamp_seconds", None] == pytest.approx(
        run.finished_at.timestamp(), abs=1
    )


@pytest.mark.parametrize(
    ("error", "status", "code"),
    [(ValueError("Zebulon"), 500, "server_fault"), (OperationalError("gone"), 503, "unavailable")],
)
def test_a_fault_has_the_error_shape_and_its_log_line_quotes_nothing(
    team, monkeypatch, caplog, error, status, code
):
    monkeypatch.setattr(items, "item_for", fail_with(error))
    lea = team.api("lea")
    lea.raise_request_exception = False
    with caplog.at_level(logging.INFO, "reviewflow"):
        assert lea.call("GET", "items/Zebulon/?q=Zebulon", expect=status)["code"] == code
    lines = [JsonLines().format(each) for each in caplog.records]
    assert "Zebulon" not in str(lines)
    fault, request = map(json.loads, lines)
    assert (fault["error"].split(":")[0], bool(fault["traceback"])) == (type(error).__name__, True)
    assert (request["route"], request["status_code"]) == (
        "api/v1/projects/<slug:slug>/items/<text:item_id>/",
        status,
    )


def test_an_upload_outlasts_an_outage_of_the_database(team, monkeypatch):
    team.api("lea").post(
        "/api/v1/projects/p/imports/", {"file": SimpleUploadedFile("a.csv", b"id,t\n1,a\n")}
    )
    with monkeypatch.context() as patch, pytest.raises(OperationalError):  # noqa: PT012
        patch.setattr(lifecycle, "stage", fail_with(OperationalError()))
        run_job(team.pk, Job.Kind.IMPORT)
    Job.objects.update(due_at=team.project.created_at)
    run_job(team.pk, Job.Kind.IMPORT)
    assert (Import.objects.get().state, list(team.export())) == ("done", ["1"])


def test_a_full_disk_gives_a_clear_error_and_work_goes_on_once_there_is_room(team):
    team.add_items()
    ann, lea = team.api("ann"), team.api("lea")
    ann.raise_request_exception = lea.raise_request_exception = False
    number, rows = (
        ann.next().json()["assignment"],
        [{"id": n, "text": "x " * 200} for n in range(2000)],
    )
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM")
            (pages,) = cursor.execute("PRAGMA page_count").fetchone()
            cursor.execute(f"PRAGMA max_page_count={pages + 20}")
            make_room = "PRAGMA max_page_count=1000000000"
        else:
            # The error that the server gives when its disk is full.
            cursor.execute(
                "CREATE FUNCTION is_full() RETURNS trigger "
                "AS $$ BEGIN RAISE disk_full; END $$ LANGUAGE plpgsql;"
                "CREATE TRIGGER is_full BEFORE INSERT ON labels_item EXECUTE FUNCTION is_full()"
            )
            make_room = "DROP FUNCTION is_full CASCADE"
        try:
            assert "disk is full" in lea.call("POST", "items/", rows, expect=507)["detail"]
        finally:
            cursor.execute(make_room)
    assert list(team.export()) == ["i0"]
    assert (ann.review(number, label="ok").status_code, Review.objects.count()) == (201, 1)
    assert lea.call("POST", "items/", rows, expect=201)["counts"]["new"] == 2000


def test_uploads_images_and_models_need_no_local_disk(team, settings):
    settings.MEDIA_ROOT = team.folder / "unused"
    settings.STORAGES = settings.STORAGES | {
        "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    }
    files = {
        f"{name}/{n}.png": picture(n, 50) for n in range(24) for name in [("ok", "scam")[n % 2]]
    }
    lea = team.api("lea")
    with write_zip(team.folder / "a.zip", files).open("rb") as file:
        lea.post("/api/v1/projects/p/imports/", {"file": file})
    run_job(team.pk, Job.Kind.IMPORT)
    team.retrain()
    assert lea.call("POST", "score/", [team.export()["ok/0.png"]["data"]])["results"]
    assert not settings.MEDIA_ROOT.exists()


def test_a_request_past_its_size_is_refused_unread(team, settings):
    settings.MAX_UPLOAD_BYTES = 100 * 10**6
    lea, page = team.api("lea"), team.browser("lea")
    for client, address, length in [
        (lea, "/api/v1/projects/p/items/", 50_000_001),
        (lea, "/api/v1/projects/p/imports/", 100_000_001),
        (page, "/p/p/data/", 100_000_001),
        (page, "/sign-in/", 50_000_001),
    ]:
        reply = client.generic("POST", address, "x", CONTENT_LENGTH=str(length))
        assert (reply.status_code, "may have" in reply.text) == (413, True)
