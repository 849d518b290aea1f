from urllib.parse import quote

import pytest

from labels.actions.people.members import revoke_token, update_account, update_member
from labels.models import Review, Token
from tests.shared import shared_path
from tests.teams import Api


def test_next_and_review(team):
    ann = team.api("ann")
    assert (ann.next().status_code, ann.next().content) == (204, b"")
    team.add_items(3)
    reply = ann.next("?ahead=1").json()
    assert ann.next().json()["assignment"] == reply["assignment"]
    answered = ann.review(reply["assignment"], label=" Scam ", next=True)
    assert answered.status_code == 201
    assert answered.json() == {
        "assignment": reply["assignment"],
        "label": "scam",
        "next": reply["ahead"][0],
    }


def test_skipping_twice_and_answering_afterwards(team):
    team.add_items()
    ann = team.api("ann")
    number = ann.next().json()["assignment"]
    for _ in range(2):
        reply = ann.post(f"/api/v1/assignments/{number}/skip/", {"next": True}, "application/json")
        assert (reply.status_code, reply.json()["next"]) == (200, None)
    assert ann.review(number, label="ok").status_code == 409


def test_a_class_that_looks_like_a_number_can_be_sent_as_one(new_team):
    team = new_team(classes=["0", "1"])
    team.add_items()
    ann = team.api("ann")
    assert ann.review(ann.next().json()["assignment"], label=0).json()["label"] == "0"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"label": "spam"}', "'spam' is not one of the classes: ok, scam."),
        ("{}", "label: This field is required."),
        ('{"label": ["ok"]}', "label: Not a valid string."),
        ('{"label": "\\ud83d"}', "Surrogate"),
        ('{"label": "ok", "next": "soon"}', "next: Must be a valid boolean."),
        ("[1]", "Expected a dictionary"),
        ("{", "JSON parse error"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(f'{{"label": "{"x" * 4_000_000}"}}', "too large", id="large"),
    ],
)
def test_a_bad_body_names_the_cause_and_keeps_the_hold(team, body, cause):
    team.add_items()
    ann = team.api("ann")
    number = ann.next().json()["assignment"]
    reply = ann.post(f"/api/v1/assignments/{number}/review/", body, "application/json")
    assert (reply.status_code, set(reply.json())) == (400, {"code", "detail"})
    assert cause in reply.json()["detail"]
    assert not Review.objects.exists()
    assert ann.review(number, label="ok").status_code == 201


@pytest.mark.parametrize("query", ["?ahead=6", "?ahead=-1", "?ahead=x", "?queue=other"])
def test_a_bad_query_is_refused(team, query):
    assert team.api("ann").next(query).status_code == 400


def test_other_peoples_work_and_other_projects_are_not_found(new_team, team):
    new_team(slug="other", staff={"zoe": "lead"})
    team.add_items()
    number = team.take("ann").pk
    assert team.api("bob").review(number, label="ok").status_code == 404
    assert team.api("bob").review(10**30, label="ok").status_code == 404
    assert team.api("lea").next(slug="other").status_code == 404
    assert team.api("lea").get("/api/v1/projects/p/items/a%00b/").status_code == 404
    assert team.api("lea").post("/api/v1/projects/p/next").json()["code"] == "not_found"


def test_access_needs_a_live_token_account_and_membership(team):
    assert Api().next().status_code == 401
    assert Api(headers={"Authorization": "Token wrong"}).next().status_code == 401
    ann, bob, cat = map(team.api, ["ann", "bob", "cat"])
    assert ann.defaults["HTTP_AUTHORIZATION"].split()[1] not in str(list(Token.objects.values()))
    revoke_token(team.member("ann").user.tokens.get())
    update_account(team.member("bob").user, is_active=False)
    update_member(team.member("cat"), role="reviewer", is_active=False)
    assert [each.next().status_code for each in (ann, bob, cat)] == [401, 401, 404]


def test_a_browsers_cookie_is_no_token(team):
    browser = team.browser("ann")
    assert browser.post("/api/v1/projects/p/next/").status_code == 401


def test_every_awkward_id_can_be_fetched(team):
    team.import_items(shared_path("inputs/ids.csv"))
    lea, ids = team.api("lea"), list(team.export())
    assert len(ids) == 8
    for each in ids:
        assert lea.get(f"/api/v1/projects/p/items/{quote(each, safe='')}/").json()["id"] == each


def test_numbers_keep_every_digit(team):
    team.import_items([{"id": "1", "account": "9007199254740993", "price": "1.50"}])
    reply = team.api("ann").next()
    assert b'"data":{"account":9007199254740993,"price":1.50}' in reply.content


def test_a_key_that_is_not_known_is_refused_and_the_assignment_stays_open(team):
    team.add_items()
    ann = team.api("ann")
    assert "'ahed' is none of these" in ann.next("?ahed=2").json()["detail"]
    number = ann.next().json()["assignment"]
    for action, body in [("review", {"label": "ok", "nxt": True}), ("skip", {"label": "ok"})]:
        refusal = ann.call("POST", f"/assignments/{number}/{action}/", body, expect=400)
        assert f"{[*body][-1]!r} is none of these" in refusal["detail"]
    assert ann.review(number, label="ok").status_code == 201


@pytest.mark.one_database
def test_a_call_that_takes_no_such_keys_refuses_them_and_does_nothing(team):
    team.add_items()
    lea = team.api("lea")
    for method, address, body, key in [
        ("POST", "erasures/?dry_run=true", {"ids": ["i0"]}, "dry_run"),
        ("DELETE", "items/i0/?dry_run=true", None, "dry_run"),
        ("POST", "next/", {"queue": "expert"}, "queue"),
        ("POST", "runs/", {"wait": True}, "wait"),
    ]:
        refusal = lea.call(method, address, body, expect=400)
        assert refusal["detail"] == f"{key!r} is not taken here."
    assert not team.item("i0").is_erased
    assert "assignment" in lea.call("POST", "next/", {})
