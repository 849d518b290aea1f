import threading
from concurrent.futures import ThreadPoolExecutor

import httpx

from labels.actions.reviewing.answering import submit_answer
from labels.models import Review
from tests.samples import write_csv
from tests.services import wait_for
from tests.teams import together


def test_a_retry_is_acknowledged_and_stores_nothing(team):
    team.add_items()
    ann = team.api("ann")
    assignment = ann.next().json()["assignment"]
    assert ann.review(assignment, label="ok").status_code == 201
    assert ann.review(assignment, label="OK").status_code == 200
    team.answer("bob", "ok")
    assert ann.review(assignment, label="ok").status_code == 200
    assert ann.review(assignment, label="scam").status_code == 409
    assert [review.label.name for review in Review.objects.filter(member__name="ann")] == ["ok"]


def test_simultaneous_retries_store_one_review(team):
    team.add_items(5)
    for done in range(1, 6):
        assignment = team.take("ann")
        receipts = together(*[lambda held=assignment: submit_answer(held, "ok")] * 4)
        assert sorted(receipt.is_new for receipt in receipts) == [False, False, False, True]
        assert Review.objects.count() == done


def test_acknowledged_reviews_survive_killed_web_servers(site):
    site.run("create_project", "p", "--classes", "ok,scam", "--flow", "single")
    rows = [{"id": n, "text": f"item number {n}"} for n in range(300)]
    site.run("import_items", "p", write_csv(site.folder / "items.csv", rows))
    server = site.serve("--only", "web")
    clients = [site.client(f"r{n}", "reviewer") for n in range(3)]
    acknowledged, killed_enough = [], threading.Event()

    def post(client, address, **body):
        def attempt():
            try:
                return client.post(address, json=body)
            except httpx.TransportError:
                return None

        return wait_for(attempt, "a reply")

    def work(client):
        while (reply := post(client, "projects/p/next/")).status_code == 200:
            number = reply.json()["assignment"]
            assert post(client, f"assignments/{number}/review/", label="ok").status_code < 300
            acknowledged.append(number)
            if len(acknowledged) > 250:
                killed_enough.wait(120)

    with ThreadPoolExecutor(3) as pool:
        working = [pool.submit(work, client) for client in clients]
        for _ in range(3):
            more = min(len(acknowledged) + 20, 251)
            wait_for(lambda more=more: len(acknowledged) >= more, "more reviews")
            post(clients[0], "nothing/")
            site.kill(server, "gunicorn")
        killed_enough.set()
        for each in working:
            each.result()

    stored = site.query("SELECT assignment_id FROM labels_review")
    assert sorted(number for (number,) in stored) == sorted(acknowledged)
    assert len(stored) == 300
