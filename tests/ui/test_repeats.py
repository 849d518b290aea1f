from copy import deepcopy
from functools import partial
from ipaddress import ip_network

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client

from labels.actions.delivery import webhook_settings
from labels.actions.importing import uploads
from labels.actions.people import members
from labels.actions.people.inviting import invite
from labels.actions.people.links import invitation_link
from labels.actions.projects.classes import add_classes
from labels.actions.projects.projects import update_project
from labels.models import Import, Submission, Token, User, Webhook
from tests.forms import filled, forms_of, press
from tests.samples import separable
from tests.teams import together
from tests.ui.test_pages import addresses

PHRASE, NEW_PHRASE = "a long enough phrase", "another long phrase"
PASSWORDS = {
    **dict.fromkeys(("password", "old_password"), PHRASE),
    **dict.fromkeys(("password1", "password2", "new_password1", "new_password2"), NEW_PHRASE),
}
TYPED = {"name": "fresh", "slug": "fresh", "username": "fresh", "sure": "on", **PASSWORDS}
TYPED |= {"url": "http://127.0.0.1:9/", "guidelines": "Newer.", "confirmation": "p"}


def a_file():
    return SimpleUploadedFile("a.csv", b"id,text\nz,some more words\n")


def everything_stored():
    models = [each for each in apps.get_models() if each not in (Submission, Session)]
    # A lead's page merges the counters, and signing in notes the time.
    return {
        each.__name__: [row | {"last_login": None} for row in each.objects.order_by("pk").values()]
        for each in models
        if each.__name__ != "CounterDelta"
    }


def strict(user=None):
    browser = Client(enforce_csrf_checks=True)
    if user:
        browser.force_login(user)
    return browser


@pytest.fixture
def lea(team, settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    user = team.member("lea").user
    user.is_staff = user.is_superuser = True
    user.set_password(PHRASE)
    user.save()
    return user


@pytest.mark.one_database
def test_every_form_does_its_work_once(team, lea):
    team.import_labeled(separable(60))
    team.retrain()
    add_classes(team.project, ["spam"])
    update_project(team.project, guidelines="Old.")
    members.issue_token(lea)
    webhook = webhook_settings.add_webhook(team.member("lea"), TYPED["url"])
    draft = uploads.keep_upload(team.project, Import.Kind.ITEMS, a_file())
    invitation = invite(team.member("lea"), "expert")[0]
    pages = [
        *addresses(team).values(),
        *(f"/p/p/start/{step}/" for step in ("file", "fields", "flow")),
        *(f"/p/p/webhooks/{webhook.pk}/", f"/p/p/data/{draft.pk}/", "/p/p/items/?state=final"),
        *(f"/p/p/item/?id={next(iter(team.export()))}", "/projects/new/", "/password/"),
        *(f"/admin/labels/{model}/add/" for model in ("project", "user")),
        *(f"/admin/labels/project/{team.pk}/{action}/" for action in ("change", "delete")),
    ]
    open_to_all = ["/sign-in/", invitation, invitation_link(team.member("ann").user)]
    choices = {"target": team.project.classes[1].pk, "label": team.project.classes[0].name}
    effective, seen = set(), set()
    for address in (*pages, *open_to_all):
        visitor = strict(None if address in open_to_all else lea)
        if (page := visitor.get(address, follow=True)).streaming:
            continue
        for form in forms_of(page):
            for caption, pressed in form.buttons.items():
                if (caption, form.action) in seen:
                    continue
                seen.add((caption, form.action))
                typed = {name: TYPED[name] for name in form.blanks if name in TYPED}
                typed |= {name: choices[name] for name in choices if form.values.get(name) == [""]}
                typed |= {"guidelines": "Newer."} if "guidelines" in form.values else {}
                typed |= {"username": "lea"} if caption == "Sign in" else {}
                browser = Client(enforce_csrf_checks=True)
                browser.cookies = deepcopy(visitor.cookies)

                def send(form=form, browser=browser, values=form.values | typed | pressed):
                    files = {"file": a_file()} if "file" in form.blanks else {}
                    return browser.post(form.action, values | files), everything_stored()

                with transaction.atomic():
                    before = everything_stored()
                    (first, once), (second, twice) = send(), send()
                    transaction.set_rollback(True)
                assert first.status_code < 400, (address, caption)
                assert twice == once, (address, caption)
                assert second.status_code < 400, (address, caption)
                assert first.get("Location") in (None, second.get("Location")), (address, caption)
                effective |= {caption} if once != before else set()
    assert effective >= {
        *("Add the webhook", "Replace the secret", "Make a token", "Continue", "Join", "Import"),
        *("Make links", "Upload", "Merge", "Save as a new version", "Save", "Retrain now"),
        *("Archive the project", "Delete the project"),
    }


def test_a_repeat_that_overtakes_the_first_waits_for_it(team, lea):
    page = (browser := strict(lea)).get("/p/p/api/")
    others = [Client(enforce_csrf_checks=True) for _ in range(4)]
    for other in others:
        other.cookies = deepcopy(browser.cookies)
    replies = together(*(partial(press, each, page, "Make a token") for each in others))
    assert Token.objects.count() == 1
    assert sorted("Copy it now" in each.text for each in replies) == [False, False, False, True]
    assert sum("That was done already" in each.text for each in replies) == 3


def test_a_new_load_of_the_page_or_other_values_are_no_repeat(team, lea):
    page = (browser := strict(lea)).get("/p/p/api/")
    for name in ("one", "two", "one"):
        press(browser, page, "Make a token", name=name)
    press(browser, browser.get("/p/p/api/"), "Make a token", name="one")
    assert Token.objects.count() == 4


def test_a_refused_form_may_be_sent_again(team, lea, settings):
    page = (browser := strict(lea)).get("/p/p/api/")
    allowed, settings.WEBHOOK_NETWORKS = settings.WEBHOOK_NETWORKS, []
    press(browser, page, "Add the webhook", url=TYPED["url"])
    assert not Webhook.objects.exists()
    settings.WEBHOOK_NETWORKS = allowed
    assert "whsec_" in press(browser, page, "Add the webhook", url=TYPED["url"]).text


def test_joining_works_when_the_browser_drops_the_first_reply(team):
    page = (browser := strict()).get(invite(team.member("lea"), "reviewer")[0])
    cookies, form = deepcopy(browser.cookies), filled(page, "Join", **TYPED)
    browser.post(*form)
    # Another site could make a browser send the form, but not with this cookie.
    assert "/sign-in/" in strict().post(*form, follow=True).redirect_chain[-1][0]
    browser.cookies = deepcopy(cookies)
    assert browser.post(*form, follow=True).redirect_chain == [("/p/p/review/", 302)]
    assert NEW_PHRASE not in str(list(Submission.objects.values()))

    members.set_random_password(User.objects.get(username="fresh"))
    browser.cookies = cookies
    assert "/sign-in/" in browser.post(*form, follow=True).redirect_chain[-1][0]
