import pytest
from django.test import Client

from labels.actions.people.inviting import invite
from labels.actions.people.links import invitation_link
from labels.actions.people.members import add_member, set_random_password, update_member
from labels.web import throttle
from tests.forms import OpenPage
from tests.teams import Api

NEW = {"new_password1": "a long enough phrase", "new_password2": "a long enough phrase"}


def sign_in(name, password, page="/sign-in/", **extra):
    return Client().post(page, {"username": name, "password": password}, **extra).status_code


@pytest.mark.parametrize("page", ["/sign-in/", "/admin/login/"])
def test_guessing_a_password_is_stopped_without_locking_its_owner_out(team, page):
    password = set_random_password(team.member("ann").user)
    forged = [{"HTTP_X_FORWARDED_FOR": f"10.0.0.{n}"} for n in range(5)]
    assert [sign_in("ann", "guess", page, **each) for each in forged] == [200] * 4 + [429]
    assert sign_in("ann", password) == 429
    assert sign_in("ann", password, REMOTE_ADDR="10.0.0.9") == 302


def test_signing_in_ignores_letter_case_and_so_does_the_count_of_guesses(team):
    password = set_random_password(add_member(team.project, "Émile.B", "reviewer").user)
    assert [sign_in(name, password) for name in ("émile.b", "ÉMILE.B", "émilexb")] == [
        302,
        302,
        200,
    ]
    names = ["émile.b", "Émile.b", "émile.B", "éMile.b", "émIle.b"]
    assert [sign_in(name, "guess") for name in names] == [200] * 4 + [429]
    assert sign_in("Émile.B", password) == 429


def test_names_that_differ_only_in_letter_case_are_one_account(team):
    first = add_member(team.project, "Émile", "reviewer")
    assert add_member(team.project, "éMILE", "expert") == first
    page = OpenPage(Client(), invite(team.member("lea"), "reviewer")[0])
    refused = page.send(username="émile", password1="a long phrase", password2="a long phrase")
    assert "already exists" in refused.text


def test_a_page_from_before_the_last_sign_in_still_signs_out_and_explains_the_rest(team):
    (browser := Client(enforce_csrf_checks=True)).force_login(team.member("lea").user)
    stale = {"csrfmiddlewaretoken": "a" * 64}
    refused = browser.post("/p/p/guidelines/", stale | {"guidelines": "x"})
    assert (refused.status_code, "before you last signed in" in refused.text) == (403, True)
    elsewhere = browser.post("/sign-out/", stale, headers={"Origin": "https://other.test"})
    assert "You are still signed in" in elsewhere.text
    assert browser.get("/p/p/").status_code == 200
    for headers in ({"Origin": "http://testserver"}, {}):
        assert browser.post("/sign-out/", stale, headers=headers).url == "/sign-in/"
        assert browser.get("/p/p/").status_code == 302


def test_behind_a_proxy_only_its_own_entry_says_who_calls(rf, settings):
    settings.PROXIES = 1
    for header, caller in [
        ("1.1.1.1, 10.0.0.7", "10.0.0.7"),
        ("", "127.0.0.1"),
        ("x", "127.0.0.1"),
    ]:
        assert throttle.client_address(rf.get("/", HTTP_X_FORWARDED_FOR=header)) == caller


def test_requests_past_the_rate_are_refused_for_that_caller_alone(team, settings, monkeypatch):
    settings.REQUESTS_A_MINUTE = 2
    monkeypatch.setattr(throttle, "STRANGERS_A_MINUTE", 2)
    monkeypatch.setattr(throttle, "monotonic", lambda: 0)
    ann, wrong = team.api("ann"), Api(headers={"Authorization": "Token wrong"})
    assert [ann.next().status_code for _ in range(3)] == [204, 204, 429]
    assert team.browser("ann").get("/p/p/review/").headers["Retry-After"] == "60"
    assert [wrong.next().json()["code"] for _ in range(3)][1:] == [
        "authentication_failed",
        "too_many",
    ]
    assert (sign_in("x", "y"), team.api("bob").next().status_code) == (429, 204)
    monkeypatch.setattr(throttle, "monotonic", lambda: 60)
    assert ann.next().status_code == 204


def test_changing_a_password_needs_the_old_one_and_ends_other_sessions(team):
    old = set_random_password(team.member("ann").user)
    here, elsewhere = team.browser("ann"), team.browser("ann")
    assert here.post("/password/", {"old_password": "wrong", **NEW}).status_code == 200
    assert here.post("/password/", {"old_password": old, **NEW}).status_code == 302
    assert [each.get("/p/p/review/").status_code for each in (here, elsewhere)] == [200, 302]


def test_a_lead_resets_a_password_only_where_it_opens_nothing_more(new_team, team):
    address, lea = f"/p/p/team/{team.member('ann').pk}/", team.browser("lea")
    link, ann = lea.post(address, {"action": "reset"}).context["link"], Client()
    ann.post(ann.get(link).url, NEW)
    assert sign_in("ann", NEW["new_password1"]) == 302
    add_member(new_team(slug="other", staff={}).project, "ann", "reviewer")
    assert lea.post(address, {"action": "reset"}).status_code == 403


def test_a_leads_link_ends_with_a_newer_one_and_with_their_leaving(team):
    address = f"members/{team.member('ann').pk}/reset/"
    links = [team.api("lea").call("POST", address, expect=201)["link"] for _ in range(2)]
    assert [Client().get(each).status_code for each in links] == [200, 302]
    update_member(team.member("lea"), role="lead", is_active=False)
    assert "no longer works" in Client().get(links[1]).text


def test_changes_and_exports_are_logged_with_who_made_them(team):
    team.add_items()
    lea, bob = team.api("lea"), team.member("bob").pk
    seen = len(lea.all("log/"))
    lea.call("PATCH", "", {"show_ids": True})
    lea.call("PATCH", "schedule/", {"enabled": False})
    lea.call("PATCH", f"fields/{team.project.fields[0].pk}/", {"shown": False})
    lea.call("PATCH", f"members/{bob}/", {"suspended": True, "role": "expert"})
    lea.call("DELETE", f"members/{bob}/", expect=204)
    lea.get("/api/v1/projects/p/exports/reviews/")
    team.browser("lea").get("/p/p/labels.csv")
    assert [(each["by"], each["text"]) for each in lea.all("log/")[seen:]] == [
        ("lea", text)
        for text in (
            "Set “Show items' ids” to on.",
            "Set “Retrain by itself” to off.",
            "Set “Shown to reviewers” to off for the field text.",
            *("Suspended bob.", "Made bob expert.", "Removed bob."),
            *("Exported the reviews as jsonl.", "Exported the labels and fields as csv."),
        )
    ]
    assert "Removed bob." in team.browser("lea").get("/p/p/log/?topic=members").text


def test_a_password_reset_revokes_tokens_and_a_first_password_does_not(team):
    def use(link):
        browser = Client()
        assert browser.post(browser.get(link).url, NEW).status_code == 302

    ann, bob, lea = (team.api(name) for name in ("ann", "bob", "lea"))
    use(invitation_link(team.member("ann").user))
    ann.call("GET", "/projects/")
    use(invitation_link(team.member("ann").user))
    ann.call("GET", "/projects/", expect=401)

    link = lea.call("POST", f"members/{team.member('bob').pk}/reset/", expect=201)["link"]
    bob.call("GET", "/projects/")
    use(link)
    bob.call("GET", "/projects/", expect=401)
    lea.call("GET", "/projects/")
