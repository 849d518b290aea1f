"""All that a lead can do, through the API."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from labels.actions.importing import lifecycle
from labels.actions.jobs.dispatch import run_job
from labels.actions.projects.classes import rename_class
from labels.models import Item, Job
from labels.queries.items import search
from labels.training import Model
from tests.samples import separable
from tests.teams import Api


@pytest.fixture
def lea(team):
    return team.api("lea")


def test_a_project_is_made_and_changed(team, lea):
    body = {"slug": "new", "classes": ["a", "b", "c"], "flow": "gated", "guidelines": "Be fair."}
    assert lea.call("POST", "/projects/", body, expect=201).items() >= body.items()
    lea.call("POST", "/projects/", body, expect=409)
    team.api("ann").call("POST", "/projects/", {"slug": "hers"}, expect=403)
    assert [each["slug"] for each in lea.all("/projects/?limit=1")] == ["p", "new"]

    new = "/projects/new/"
    assert lea.call("PATCH", new, {"budget": 2})["flow"] == "gated"
    assert (
        lea.call("PATCH", f"{new}schedule/", {"time_zone": "Asia/Tokyo"})["time_zone"]
        == "Asia/Tokyo"
    )
    a, b, _ = lea.all(f"{new}classes/")
    assert (
        lea.call("PATCH", f"{new}classes/{a['id']}/", {"name": "A", "precision": 0.9})["name"]
        == "A"
    )
    lea.call("POST", f"{new}classes/{b['id']}/merge/", {"into": "c"})
    lea.call("POST", f"{new}classes/", {"name": "d"}, expect=201)
    assert lea.call("GET", new)["classes"] == ["A", "c", "d"]
    assert lea.all(f"{new}log/")[1]["text"] == "Set “Budget, in reviews per item” to 2."
    lea.call("PATCH", f"classes/{a['id']}/", {"name": "stolen"}, expect=404)


@pytest.mark.parametrize(
    ("method", "address", "body", "cause"),
    [
        ("PATCH", "", {"flw": "single"}, "'flw' is none of these: name,"),
        ("PATCH", "", {"audit_share": "nan"}, "audit_share: A "),
        ("GET", "items/?sate=final", None, "'sate' is none of these"),
        ("GET", "items/?label=spam", None, "'spam' is not one of the classes"),
        ("GET", "feed/?cursor=-1", None, "cursor:"),
        ("GET", "feed/?cursor=5", None, "past the end"),
        ("GET", "items/?id=a&id=b", None, "takes one value"),
        ("POST", "items/", None, "Send a list of objects"),
        ("POST", "items/?label_column=y", [{"y": "x"}], "Row 1, column 'y': 'x' is not a class"),
        ("POST", "reviews/", [{"key": "1", "ann": "ok"}], "Name the items' ids with id_column."),
    ],
)
def test_an_error_has_one_shape_and_names_the_cause(lea, method, address, body, cause):
    reply = lea.call(method, address, body, expect=400)
    assert (reply["code"], cause in reply["detail"]) == ("invalid", True), reply


def test_members_get_a_key_only_for_a_new_account(new_team, team, lea):
    new_team(slug="other", staff={"zoe": "lead", "lea": "lead"})
    new_team(slug="third", staff={"max": "reviewer"})
    lea.call("POST", "members/", {"name": "max", "role": "expert"}, expect=409)
    new = {"name": "bot", "role": "reviewer", "token": True}
    bot = lea.call("POST", "members/", new, expect=201)
    as_bot = Api(headers={"Authorization": f"Token {bot['token']}"})
    lea.call("POST", "members/", new | {"name": "ZOE"}, expect=409)
    zoe = lea.call("POST", "members/", {"name": "zoe", "role": "expert"}, expect=201)
    assert (zoe["link"], zoe["token"]) == (None, None)
    link = lea.call("POST", "members/", {"name": "kim", "role": "expert"}, expect=201)["link"]
    assert "password" in Client().get(link, follow=True).text

    team.add_items()
    as_bot.review(as_bot.next().json()["assignment"], label="ok")
    voiding = lea.call("POST", f"members/{bot['id']}/void/", expect=202)
    assert lea.call("GET", voiding["url"]).items() >= {"voided": 1, "suspended": True}.items()
    assert (
        lea.call("PATCH", voiding["url"], {"suspended": False, "role": "expert"})["role"]
        == "expert"
    )
    lea.call("DELETE", voiding["url"], expect=204)
    assert as_bot.next().status_code == 404
    (me,) = lea.all("members/?role=lead")
    lea.call("DELETE", f"members/{me['id']}/", expect=409)
    assert (
        len(lea.call("POST", "invitations/", {"role": "reviewer", "count": 2}, expect=201)["links"])
        == 2
    )
    assert lea.call("DELETE", "invitations/") == {"count": 2}


def test_items_and_reviews_go_in_and_are_found_by_filters(team, lea):
    rows = [{"id": f"a/{n}", "text": f"word{n} here", "n": 10**20 + n} for n in range(5)]
    assert lea.call("POST", "items/?dry_run=true", rows)["counts"]["new"] == 5
    assert [lea.call("POST", "items/", rows, expect=201)["counts"]["new"] for _ in range(2)] == [
        5,
        0,
    ]
    assert lea.call("POST", "items/", [])["finished"]
    answers = [{"item_id": "a/0", "x": "ok", "y": "ok"}, {"item_id": "a/1", "x": "ok", "y": "scam"}]
    lea.call("POST", "reviews/", answers, expect=201)
    ruled = team.api("eve").call("PATCH", "items/a%2F2/", {"label": "scam", "gold": True})
    assert (ruled["source"], ruled["gold"], ruled["data"]["n"]) == ("expert", True, 10**20 + 2)
    assert lea.call("POST", "referrals/", {"ids": ["a/3"], "to": "experts"}) == {"count": 1}
    lea.call("POST", "referrals/", {"ids": ["a/4", "typo"], "to": "experts"}, expect=404)

    found = {
        "limit=2": "01234", "state=final": "02", "label=OK": "0", "agreement=split": "1",
        "reviewer=X&limit=1": "01", "gold=false": "0134", "q=word4": "4", "state=expert": "3",
        "id=a/1": "1", "source=expert": "2", "flagged=true": "",
    }  # fmt: skip
    for query, expected in found.items():
        for address in ("items/", "labels/"):
            assert "".join(each["id"][2] for each in lea.all(f"{address}?{query}")) == expected
    assert [each["label"] for each in lea.all("reviews/?reviewer=y&limit=1")] == ["ok", "scam"]
    assert [each["reviewer"] for each in lea.all("reviews/?kind=expert&item_id=a/2")] == ["eve"]
    assert lea.call("GET", "summary/")["by_class"] == {"ok": 1, "scam": 1}
    field = lea.all("fields/")[0]
    assert lea.call("PATCH", f"fields/{field['id']}/", {"shown": False}) == field | {"shown": False}


@pytest.mark.parametrize("most_by_member", [1, 100])
def test_the_reviews_listed_are_the_projects_own_in_order(
    new_team, team, lea, monkeypatch, most_by_member
):
    monkeypatch.setattr(search, "MOST_CANDIDATES", most_by_member)
    other = new_team(slug="other")
    for n in range(3):
        for each, label in ((other, "scam"), (team, "ok")):
            each.add_items(start=n)
            each.import_reviews((f"i{n}", "Çx"[n % 2], label))
    listed = [(each["reviewer"], each["label"]) for each in lea.all("reviews/?limit=2")]
    assert listed == [("Ç", "ok"), ("x", "ok"), ("Ç", "ok")]
    assert [each["item_id"] for each in lea.all("reviews/?reviewer=ç")] == ["i0", "i2"]


def test_a_page_of_large_items_ends_early_and_the_next_goes_on(lea):
    for n in range(4):
        lea.call("POST", "items/", [{"id": n, "text": "x " * 400_000}], expect=201)
    assert len(lea.call("GET", "items/")["results"]) == 3
    assert [each["id"] for each in lea.all("items/")] == list("0123")


def test_long_imports_answer_with_an_address_that_tells_how_they_end(team, lea, monkeypatch):
    def upload(content, **options):
        body = {"file": SimpleUploadedFile("a.csv", content), **options}
        reply = lea.post("/api/v1/projects/p/imports/", body)
        assert (reply.status_code, reply.json()["finished"]) == (202, False)
        return reply.headers["Location"]

    monkeypatch.setattr(lifecycle, "MOST_BYTES_AT_ONCE", 5)
    addresses = [
        lea.call("POST", "items/", [{"id": "1", "text": "a"}], expect=202)["url"],
        upload(b"key;text\n2;b\n", id_column="key", dry_run="true"),
        upload(b"id,text\n3,c\n3,d\n"),
        upload(b"id,ann\n1,ok\n", kind="reviews"),
    ]
    run_job(team.pk, Job.Kind.IMPORT)
    ends = [lea.call("GET", each) for each in addresses]
    assert [each["state"] for each in ends] == ["done", "checked", "failed", "done"]
    assert ends == lea.all("imports/")
    assert ends[2]["message"].startswith("Row 3, column 'id'")
    assert Item.objects.get().review_count == 1


def test_a_run_gives_flags_a_model_and_scores(team, lea):
    lea.call("POST", "score/", [{"x": 1}], expect=409)
    lea.call("POST", "items/?label_column=label", separable(80, flipped=2), expect=201)
    asked, again = (lea.call("POST", "runs/", expect=202) for _ in range(2))
    assert (asked["state"], asked["id"]) == ("queued", again["id"])
    run_job(team.pk, Job.Kind.RETRAIN)
    (run,) = lea.all("runs/?state=done")
    assert (run, run["in_force"], run["figures"]["labeled"]) == (
        lea.call("GET", asked["url"]),
        True,
        80,
    )
    assert {each["item_id"] for each in lea.all("flags/?state=open")} == {"i0", "i1"}
    assert {each["id"] for each in lea.all("labels/?flagged=true")} == {"i0", "i1"}

    rename_class(team.project.classes[1], "fraud")
    rows = [{"id": "a", "x": 5, "y": 0.5}, {"id": "b", "X": -5, "y": None}]
    results = lea.call("POST", "score/", rows)["results"]
    assert [(each["id"], each["predicted"]) for each in results] == [("a", "fraud"), ("b", "ok")]
    model = Model.from_bytes(b"".join(lea.get(asked["url"] + "model/")))
    assert results[0]["probabilities"]["fraud"] == pytest.approx(
        model.score(rows[:1])[0, 1], abs=1e-5
    )
    faults = lea.call("POST", "score/", [rows[0], {"x": "lots", "y": 1}, {}], expect=400)["detail"]
    assert faults.startswith(
        "Row 2, column 'x': this must be a number.\nRow 3, column 'x': the model needs"
    )
    assert lea.call("POST", "score/", [])["results"] == []


def test_exports_stream_and_a_refusal_has_its_status(team, lea):
    team.import_items([{"id": "=a", "text": "x " * 20_000}])
    address = "/api/v1/projects/p/exports/labels/"
    reply = lea.get(address, {"format": "csv", "no_fields": "true"}, headers={"Accept": "text/csv"})
    assert b"".join(reply.streaming_content).splitlines()[1] == b"'=a,,open,,0,,false,,,,"
    assert "leave out the fields" in lea.get(address, {"format": "xlsx"}).json()["detail"]


def test_a_token_is_shown_once_and_only_its_owner_revokes_it(team, lea):
    made = lea.call("POST", "/tokens/", {"name": "nightly"}, expect=201)
    own = Api(headers={"Authorization": f"Token {made['token']}"})
    assert made["token"] not in str(own.all("/tokens/")) + team.browser("lea").get("/p/p/api/").text
    team.api("ann").call("DELETE", f"/tokens/{made['id']}/", expect=404)
    team.browser("lea").post("/p/p/api/", {"revoke": made["id"]})
    own.call("GET", "/tokens/", expect=401)
