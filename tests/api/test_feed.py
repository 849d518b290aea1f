import threading

from django.db import connection, transaction

from labels.actions.importing import lifecycle
from labels.actions.people.voiding import void_reviews
from labels.actions.projects.classes import merge_classes
from labels.actions.reviewing.answering import set_label
from tests.samples import separable
from tests.teams import together


def changes(api, cursor=0):
    keys = ("id", "sequence", "previous_label", "label")
    events = api.all(f"feed/?limit=2&cursor={cursor}")
    return [(each["type"][6:], *(each["data"][key] for key in keys)) for each in events]


def test_an_items_life_is_told_in_order_with_its_previous_labels(new_team):
    team = new_team(classes=["ok", "scam", "fraud"])
    team.add_items()
    team.answer("ann", "scam")
    lea = team.api("lea")
    assert lea.call("GET", "feed/") == {"results": [], "cursor": "0", "next": None}
    team.answer("bob", "scam")
    cursor = lea.call("GET", "feed/")["cursor"]
    void_reviews(team.member("lea"), team.member("bob"))
    team.answer("cat", "scam")
    for label in ("scam", "fraud"):
        set_label(team.member("eve"), team.item(), label)
    merge_classes(*team.project.classes[:0:-1])
    team.retrain()
    expected = [
        ("final", "i0", 1, None, "scam"),
        ("withdrawn", "i0", 2, "scam", None),
        ("final", "i0", 3, None, "scam"),
        ("changed", "i0", 4, "scam", "fraud"),
        ("changed", "i0", 5, "fraud", "scam"),
    ]
    assert (changes(lea), changes(lea, cursor)) == (expected, expected[1:])
    assert lea.call("GET", "items/i0/")["sequence"] == 5


def test_a_provisional_label_is_never_announced(new_team):
    team = new_team("adaptive")
    team.add_items(5)
    item_id = team.answer("ann", "scam")
    assert team.standing(item_id)[:2] == ("provisional", "scam")
    assert changes(team.api("lea")) == []


def test_imported_labels_appear_only_once_the_import_is_published(team, monkeypatch):
    lea, publish, seen = team.api("lea"), lifecycle._publish, []
    monkeypatch.setattr(
        lifecycle, "_publish", lambda *given: seen.append(changes(lea)) or publish(*given)
    )
    team.import_labeled(separable(1))
    set_label(team.member("eve"), team.item(), "scam")
    assert seen == [[]]
    assert changes(lea) == [("final", "i0", 1, None, "ok"), ("changed", "i0", 2, "ok", "scam")]


def test_a_change_that_commits_late_is_not_missed(new_team):
    team = new_team("single")
    team.add_items(2)
    slow, quick, lea = team.take("ann"), team.take("bob"), team.api("lea")
    clients = {name: team.api(name) for name in ("ann", "bob")}
    written, may_commit = threading.Event(), threading.Event()

    def answer_slowly():
        with transaction.atomic():
            clients["ann"].review(slow.pk, label="scam")
            written.set()
            # SQLite has one writer at a time, so there nothing can overtake.
            may_commit.wait(0 if connection.vendor == "sqlite" else 60)

    def overtake():
        written.wait()
        clients["bob"].review(quick.pk, label="ok")
        page = lea.call("GET", "feed/")
        may_commit.set()
        return page

    _, page = together(answer_slowly, overtake)
    later = lea.call("GET", f"feed/?cursor={page['cursor']}")["results"]
    assert sorted(each["data"]["label"] for each in page["results"] + later) == ["ok", "scam"]


def test_readers_that_follow_concurrent_writers_end_with_every_label(team):
    team.add_items(40)
    ended = []

    def review(client, label):
        while (reply := client.next()).status_code == 200:
            client.review(reply.json()["assignment"], label=label)
        ended.append(label)

    def follow(client):
        cursor, seen = "0", []
        while True:
            was_ended = len(ended) == 3
            page = client.call("GET", f"feed/?limit=3&cursor={cursor}")
            cursor, seen = page["cursor"], seen + [each["data"] for each in page["results"]]
            if was_ended and not page["next"]:
                return seen

    writers = [
        (team.api(name), label) for name, label in [("ann", "ok"), ("bob", "ok"), ("cat", "ok")]
    ]
    readers = [team.api("lea"), team.api("lea")]
    *_, first, second = together(
        *(lambda pair=pair: review(*pair) for pair in writers),
        *(lambda client=client: follow(client) for client in readers),
    )
    assert first == second
    final = [(key, row["label"]) for key, row in team.export().items() if row["state"] == "final"]
    assert sorted((each["id"], each["label"]) for each in first) == sorted(final)
    assert len(final) == 40


def test_a_renamed_class_keeps_its_id_and_its_page_says_who_follows(team):
    team.import_labeled(separable(2))
    lea, scam = team.api("lea"), team.project.classes[1]
    assert "Other programs follow" not in team.browser("lea").get(f"/p/p/classes/{scam.pk}/").text
    before = lea.all("feed/")[1]["data"]
    page = team.browser("lea").get(f"/p/p/classes/{scam.pk}/").text
    assert "<bdi>lea</bdi>'s token" in page
    assert f"<code>class_id</code> {scam.pk}" in page
    lea.call("PATCH", f"classes/{scam.pk}/", {"name": "fraud"})
    after = lea.all("feed/")[1]["data"]
    assert (before["label"], after["label"]) == ("scam", "fraud")
    assert before["class_id"] == after["class_id"] == scam.pk
