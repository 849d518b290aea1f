"""The whole loop, through a running server, worker and beat, on real people's votes."""

import os
import random
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.app.load import Client
from tests.samples import write_csv
from tests.services import wait_for
from tests.shared import read_rows, read_truth, shared_path

pytestmark = pytest.mark.one_database
# The other items' votes are imported, which takes a hundredth of the time.
LIVE_ITEMS = int(os.environ.get("LIVE_ITEMS", 1000))


@pytest.mark.model("real")
def test_sentiment_polarity_from_import_to_corrected_export(site):
    folder, truth = shared_path("data/sentiment_polarity"), read_truth("sentiment_polarity")
    # Reviewers are blind to ids, so the clients know an item by its text.
    id_of = {row["text"]: row["id"] for row in read_rows(folder / "items.csv")}
    votes = defaultdict(list)
    for row in read_rows(folder / "votes.csv"):
        votes[row["item_id"]].append(row["label"])
    rng, lock, given = random.Random(0), threading.Lock(), defaultdict(list)
    for answers in votes.values():
        rng.shuffle(answers)

    site.run("create_project", "p", "--classes", "neg,pos")
    site.run("import_items", "p", folder / "items.csv")
    for key in rng.sample(sorted(votes), max(len(votes) - LIVE_ITEMS, 0)):
        given[key] = votes[key][: 2 if votes[key][0] == votes[key][1] else 3]
    if earlier := [
        {"item_id": key, "reviewer": f"earlier-{at}", "label": label}
        for key, labels in given.items()
        for at, label in enumerate(labels)
    ]:
        site.run("import_reviews", "p", write_csv(site.folder / "earlier.csv", earlier))
    # In the short version the worker starts later, or it would train twice on nearly the same.
    is_whole = len(votes) <= LIVE_ITEMS
    site.serve(*(() if is_whole else ("--only", "web")))
    joining = ("--project", "p", "--role", "reviewer", "--token")
    clients = [Client(site.url, site.run("add_user", f"r{n}", *joining)) for n in range(8)]

    def review(client):
        client.close()  # The server may have dropped an idle connection.
        task = client.call("POST", "/api/v1/projects/p/next/")
        while task:
            key = id_of[task["data"]["text"]]
            with lock:
                label = votes[key][len(given[key]) % len(votes[key])]
                given[key].append(label)
            body = {"label": label, "next": True}
            address = f"/api/v1/assignments/{task['assignment']}/review/"
            task = client.call("POST", address, body)["next"]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(review, clients))
    # A client may have left just before another's answer opened a third slot.
    for client in clients * 2:
        review(client)

    stored = defaultdict(list)
    for key, label in site.query(
        "SELECT external_id, name FROM labels_review r JOIN labels_item i ON i.id = item_id "
        "JOIN labels_labelclass c ON c.id = r.label_id ORDER BY r.id"
    ):
        stored[key].append(label)
    rows = site.export()
    assert len(rows) == len(stored) == 4999
    assert sum(map(len, stored.values())) == sum(map(len, given.values()))
    for key, answers in stored.items():
        assert len(answers) == rows[key]["reviews"] == (2 if answers[0] == answers[1] else 3)
        assert answers.count(rows[key]["label"]) == 2
    wrong = {key for key, row in rows.items() if row["label"] != truth[key]}
    cost = sum(row["reviews"] for row in rows.values()) / 4999
    assert cost == pytest.approx(2.28, abs=0.03)
    assert len(wrong) / 4999 == pytest.approx(0.14, abs=0.015)

    # Nobody has asked for a run. Beat starts them as labels change.
    for part in () if is_whole else ("worker", "beat"):
        site.start("serve", "--only", part)
    seen_by_a_run = (
        "(SELECT last_decision_id FROM labels_run r, labels_project p WHERE r.id = p.run_id)"
    )
    wait_for(
        lambda: site.count("flag") and site.count("decision", f"id > {seen_by_a_run}") < 100,
        "a run on the labels",
        seconds=300,
    )
    assert site.query("SELECT DISTINCT cause FROM labels_run") == [("labels changed",)]

    expert, settled = site.client("eve", "expert"), []
    for _ in range(100):
        task = expert.post("projects/p/next/?queue=expert").json()
        settled.append(id_of[task["data"]["text"]])
        body = {"label": truth[settled[-1]]}
        assert (
            expert.post(f"assignments/{task['assignment']}/review/", json=body).status_code == 201
        )
    found = len(wrong.intersection(settled))
    print(f"{cost:.3f} reviews an item, {len(wrong)} labels wrong, {found} found in 100 flags")
    assert found >= 35

    rows = site.export()
    assert {key for key, row in rows.items() if row["source"] == "expert"} == set(settled)
    assert {key for key, row in rows.items() if row["label"] != truth[key]} == wrong - set(settled)
    assert (
        site.count("flag", "state = 'open'") == 200 < sum(row["flagged"] for row in rows.values())
    )
    assert "traceback" not in site.log.lower()
