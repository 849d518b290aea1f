"""Names are resolved by a stub, and nothing is sent anywhere but to a receiver on loopback."""

import json
import socket
import ssl
import threading
from contextlib import suppress
from datetime import timedelta
from email.utils import format_datetime
from ipaddress import ip_network

import pytest
import standardwebhooks
import trustme
from django.db import transaction
from django.utils import timezone

from labels.actions.delivery import outbound, webhook_job
from labels.actions.delivery.webhook_settings import add_webhook
from labels.actions.importing import lifecycle
from labels.actions.jobs.dispatch import run_job
from labels.actions.reviewing.answering import set_label
from labels.actions.sweeping import sweep
from labels.errors import Invalid
from labels.models import Delivery, Job, Webhook
from labels.rules.events import RETRY_AFTER
from tests.receivers import local_receiver
from tests.samples import separable


@pytest.fixture(autouse=True)
def hosts(monkeypatch):
    hosts = {"hooks.test": ["127.0.0.1"]}
    monkeypatch.setattr(outbound, "resolve", hosts.__getitem__)
    return hosts


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    with local_receiver() as server:
        server.url = f"http://hooks.test:{server.server_port}/in?key=1"
        yield server


def work(team, *, skip_waits=False):
    if skip_waits:
        Delivery.objects.filter(state="waiting").update(due_at=timezone.now())
        Webhook.objects.update(rests_until=None)
    sweep()
    for webhook in Webhook.objects.all():
        run_job(team.pk, Job.Kind.DELIVER, webhook.pk)


def test_signed_events_arrive_in_order_from_when_it_was_added(team, receiver):
    team.import_labeled(separable(1))
    hook = team.api("lea").call("POST", "webhooks/", {"url": receiver.url}, expect=201)
    assert "secret" not in str(team.api("lea").all("webhooks/"))
    for label in ("scam", "ok"):
        set_label(team.member("eve"), team.item(), label)
    with transaction.atomic():
        set_label(team.member("eve"), team.item(), "scam")
        transaction.set_rollback(True)
    work(team)
    run = team.retrain()
    work(team)
    work(team)
    verifier = standardwebhooks.Webhook(hook["secret"])
    *changes, ended = [verifier.verify(body, headers) for body, headers, _ in receiver.requests]
    assert changes == team.api("lea").all("feed/")[1:]
    ok, scam = team.project.classes
    assert changes[1]["data"] == {
        "project": "p", "id": "i0", "sequence": 3, "label": "ok", "previous_label": "scam",
        "class_id": ok.pk, "previous_class_id": scam.pk, "source": "expert",
    }  # fmt: skip
    assert (ended["type"], ended["data"]["run"], ended["data"]["state"]) == (
        "run.finished",
        run.pk,
        "skipped",
    )
    assert {path for *_, path in receiver.requests} == {"/in?key=1"}


@pytest.mark.parametrize("status", [500, 302])
@pytest.mark.one_database
def test_a_failure_backs_off_is_given_up_and_can_be_sent_again(team, receiver, status):
    hook, receiver.status = add_webhook(team.member("lea"), receiver.url), status
    team.import_labeled(separable(1))
    work(team)
    work(team)
    assert len(receiver.requests) == 1
    for wait in RETRY_AFTER:
        delivery = Delivery.objects.get()
        assert wait <= delivery.due_at - delivery.tried_at <= wait * 1.2 + timedelta(seconds=20)
        work(team, skip_waits=True)
    lea, page = team.browser("lea"), f"/p/p/webhooks/{hook.pk}/"
    assert page in lea.get("/p/p/").text
    assert f"The receiver answered {status}." in lea.get(page, {"state": "failed"}).text

    receiver.status = 200
    lea.post(page, {"action": "retry", "delivery": delivery.pk})
    work(team)
    (sent,) = team.api("lea").all(f"webhooks/{hook.pk}/deliveries/?state=delivered")
    assert sent["event"]["data"]["id"] == "i0"
    ids = [headers["webhook-id"] for _, headers, _ in receiver.requests]
    assert ids == ids[:1] * (len(RETRY_AFTER) + 2)
    assert page not in lea.get("/p/p/").text


def test_a_receiver_that_is_down_or_paused_loses_nothing_of_a_backlog(team, receiver):
    hook, lea = add_webhook(team.member("lea"), receiver.url, ["label.final"]), team.api("lea")
    receiver.status = 503
    team.import_labeled(separable(100))
    work(team)
    assert len(receiver.requests) == webhook_job.SENDERS
    assert lea.call("PATCH", f"webhooks/{hook.pk}/", {"active": False})["waiting"] == 100
    team.import_labeled(separable(1, start=100))
    set_label(team.member("eve"), team.item(), "scam")
    work(team, skip_waits=True)
    assert lea.all("webhooks/")[0]["waiting"] == 101
    assert "Waiting: 101" in team.browser("lea").get(f"/p/p/webhooks/{hook.pk}/").text
    receiver.status, receiver.requests = 200, []
    lea.call("PATCH", f"webhooks/{hook.pk}/", {"active": True})
    lea.call("POST", f"webhooks/{hook.pk}/retry/")
    work(team)
    assert len({body for body, *_ in receiver.requests}) == len(receiver.requests) == 101


def test_a_worker_that_dies_after_sending_sends_again(team, receiver, monkeypatch):
    add_webhook(team.member("lea"), receiver.url)
    team.import_labeled(separable(1))
    with monkeypatch.context() as patch:
        patch.setattr(webhook_job, "update_all", None)
        with pytest.raises(TypeError):
            work(team)
    Job.objects.update(due_at=timezone.now())
    work(team)
    assert (len(receiver.requests), Delivery.objects.get().state) == (2, "delivered")


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "192.168.0.9", "169.254.1.1", "100.64.0.1", "0.0.0.0"),
        *("224.0.0.1", "::1", "::", "fe80::1", "fd00::1", "fec0::1", "::ffff:10.0.0.1"),
        *("64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_a_private_address_is_refused_also_beside_a_public_one(hosts, address):
    hosts["hooks.test"] = ["93.184.216.34", "2606:2800:220:1::1"]
    assert outbound.checked_addresses("https://hooks.test/") == hosts["hooks.test"]
    hosts["hooks.test"].append(address)
    with pytest.raises(Invalid, match="private address"):
        outbound.checked_addresses("https://hooks.test/")


@pytest.mark.parametrize(
    "url",
    [
        "file:///x",
        "hooks.test",
        "http://a:b@hooks.test",
        "http://hooks.test/\r\nX: 1",
        "http://hooks.test:x",
    ],
)
def test_only_a_plain_http_address_is_taken(url):
    with pytest.raises(Invalid, match="must look like"):
        outbound.checked_addresses(url)


@pytest.mark.one_database
def test_the_address_is_checked_again_at_each_attempt(team, receiver, hosts, settings):
    settings.WEBHOOK_NETWORKS, hosts["hooks.test"] = [], ["93.184.216.34"]
    add_webhook(team.member("lea"), receiver.url)
    hosts["hooks.test"] = ["127.0.0.1"]
    team.import_labeled(separable(1))
    work(team)
    assert (receiver.requests, "private address" in Delivery.objects.get().result) == ([], True)


def test_a_receiver_that_never_stops_talking_is_cut_off(receiver, monkeypatch):
    monkeypatch.setattr(outbound, "TIMEOUT_SECONDS", 0.3)
    has_ended = threading.Event()

    def dribble():
        with listener.accept()[0] as connection, suppress(OSError):
            while not has_ended.wait(0.02):
                connection.send(b"H")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=dribble, daemon=True).start()
        with pytest.raises(TimeoutError):
            outbound.post(f"http://hooks.test:{listener.getsockname()[1]}/", b"{}", {})
        has_ended.set()


def ids_received(receiver):
    return sorted(json.loads(body)["data"]["id"] for body, *_ in receiver.requests)


def test_one_added_during_an_import_gets_all_of_it(team, receiver, monkeypatch):
    team.import_labeled(separable(3))
    publish = lifecycle._publish

    def add_and_publish(*given):
        add_webhook(team.member("lea"), receiver.url)
        publish(*given)

    monkeypatch.setattr(lifecycle, "_publish", add_and_publish)
    team.import_labeled(separable(5, start=3))
    work(team)
    assert ids_received(receiver) == [f"i{n}" for n in range(3, 8)]


@pytest.mark.one_database
def test_a_clock_that_steps_back_loses_nothing(team, receiver):
    add_webhook(team.member("lea"), receiver.url)
    Webhook.objects.update(created_at=timezone.now() + timedelta(hours=1))
    team.import_labeled(separable(2))
    work(team)
    assert ids_received(receiver) == ["i0", "i1"]


@pytest.mark.one_database
def test_the_whole_ladder_of_retries_takes_three_days_by_the_clock(team, receiver, monkeypatch):
    add_webhook(team.member("lea"), receiver.url)
    team.import_labeled(separable(1))
    receiver.status, now = 500, timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    work(team)
    started = now
    for tries, wait in enumerate(RETRY_AFTER, 1):
        now += wait * 0.99
        work(team)
        assert len(receiver.requests) == tries
        now += wait * 0.22
        work(team)
        assert len(receiver.requests) == tries + 1
    assert timedelta(days=3) < now - started < timedelta(days=4)
    now += timedelta(days=9)
    work(team)
    assert (len(receiver.requests), Delivery.objects.get().state) == (11, "failed")


def test_410_pauses_it_and_keeps_the_events_for_a_new_address(team, receiver):
    hook, lea = add_webhook(team.member("lea"), receiver.url), team.api("lea")
    receiver.status = 410
    team.import_labeled(separable(20))
    work(team)
    work(team, skip_waits=True)
    assert 1 <= len(receiver.requests) <= webhook_job.SENDERS
    (listed,) = lea.all("webhooks/")
    assert (listed["active"], listed["waiting"], listed["failed"]) == (False, 20, 0)
    page = f"/p/p/webhooks/{hook.pk}/"
    assert page in team.browser("lea").get("/p/p/").text
    assert "410 Gone" in team.browser("lea").get(page).text

    receiver.status, receiver.requests = 200, []
    lea.call("PATCH", f"webhooks/{hook.pk}/", {"url": f"{receiver.url}2", "active": True})
    work(team)
    assert len(set(ids_received(receiver))) == 20
    assert "410 Gone, which" not in team.browser("lea").get(page).text


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("3600", 3600), ("in an hour", 3600), ("9" * 30, 86_400), ("soon", 2), ("-5", 2)],
)
@pytest.mark.one_database
def test_retry_after_holds_back_every_event(team, receiver, header, seconds):
    add_webhook(team.member("lea"), receiver.url)
    in_an_hour = format_datetime(timezone.now() + timedelta(hours=1), usegmt=True)
    receiver.status = 429
    receiver.reply_headers = {"Retry-After": header.replace("in an hour", in_an_hour)}
    team.import_labeled(separable(1))
    work(team)
    tried_at = Delivery.objects.get().tried_at
    rest = Webhook.objects.get().rests_until - tried_at
    assert rest.total_seconds() == pytest.approx(seconds, abs=60)
    assert Delivery.objects.get().due_at - tried_at >= timedelta(seconds=seconds - 60)


@pytest.mark.one_database
def test_a_replaced_secret_signs_for_a_day_and_the_message_keeps_its_id(
    team, receiver, monkeypatch
):
    hook, receiver.status = add_webhook(team.member("lea"), receiver.url), 500
    team.import_labeled(separable(1))
    work(team)
    secret = team.api("lea").call("POST", f"webhooks/{hook.pk}/secret/", expect=201)["secret"]
    work(team, skip_waits=True)
    (_, first, _), (body, second, _) = receiver.requests
    for each in (hook.secret, secret):
        assert standardwebhooks.Webhook(each).verify(body, second)["data"]["id"] == "i0"
    assert first["webhook-id"] == second["webhook-id"]

    tomorrow = timezone.now() + timedelta(hours=24)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    work(team)
    third = receiver.requests[-1][1]
    expected = standardwebhooks.Webhook(secret).sign(third["webhook-id"], tomorrow, body.decode())
    assert third["webhook-signature"] == expected


@pytest.mark.one_database
def test_our_own_time_out_is_reported_as_that(team, receiver, monkeypatch):
    monkeypatch.setattr(outbound, "TIMEOUT_SECONDS", 0.2)
    add_webhook(team.member("lea"), receiver.url)
    receiver.may_answer.clear()
    team.import_labeled(separable(1))
    work(team)
    assert Delivery.objects.get().result == "No answer came within 0.2 seconds."


@pytest.mark.parametrize(
    ("name", "is_trusted", "arrives"),
    [("hooks.test", True, True), ("other.test", True, False), ("hooks.test", False, False)],
)
@pytest.mark.one_database
def test_https_needs_a_trusted_certificate_for_that_host(
    team, settings, monkeypatch, tmp_path, name, is_trusted, arrives
):
    settings.WEBHOOK_NETWORKS, authority = [ip_network("127.0.0.1")], trustme.CA()
    (authority if is_trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setattr(outbound, "_tls", outbound._tls.__wrapped__)
    authority.issue_cert(name).configure_cert(tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    with local_receiver(tls) as receiver:
        add_webhook(team.member("lea"), f"https://hooks.test:{receiver.server_port}/")
        team.import_labeled(separable(1))
        work(team)
    assert ids_received(receiver) == (["i0"] if arrives else [])
    assert ("answered 204" if arrives else "certificate") in Delivery.objects.get().result
