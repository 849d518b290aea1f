"""Every address and method, as a stranger, in each role, and as the lead of another project."""

import re

import pytest
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from labels.actions.delivery import outbound
from labels.actions.delivery.webhook_settings import add_webhook
from labels.actions.importing.uploads import keep_upload
from labels.formats.images import pictures
from labels.models import ComparedModel, Delivery, Import, OutboxEvent
from labels.web import throttle
from tests.samples import picture, separable
from tests.teams import Api

ROLES = {"ann": "reviewer", "eve": "expert", "lea": "lead"}
# The least that each page or operation needs. A new one must be added here.
NEEDS = {
    "nothing": "sign-in sign-out join welcome api:schema api:docs api:unknown",
    "account": "home projects password list_projects list_tokens issue_token",
    "owner": "revoke_token api:review skip",
    "any lead": "new-project create_project",
    "operator": "metrics admin",
    "reviewer": "review next_assignment",
    "expert": "expert items item image list_items list_labels get_item rule_on_item",
    "lead": """
        overview start verify team reviewer classes class guidelines runs run model data columns
        export connections webhook settings save log jobs
        closing archive_project unarchive_project delete_project
        get_project change_project get_summary get_schedule change_schedule list_log list_classes
        add_class change_class merge_class list_fields change_field list_members add_member
        get_member change_member remove_member void_reviews anonymize reset_password invite
        revoke_invitations add_items erase_item erase_items refer_items list_reviews add_reviews
        list_imports import_file get_import export_labels export_reviews list_runs retrain get_run
        get_model list_flags score_rows get_verification get_feed list_webhooks add_webhook
        remove_model
        change_webhook remove_webhook retry_deliveries list_deliveries retry_delivery
        rotate_secret
    """,
}
ALLOWED = {
    "account": {"ann", "eve", "lea", "zoe"},
    "owner": {"ann"},
    "any lead": {"lea", "zoe"},
    "operator": set(),
    "reviewer": {"ann", "eve", "lea"},
    "expert": {"eve", "lea"},
    "lead": {"lea"},
}
PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")


def routes(patterns=None, start=""):
    """(name, method, address with its parameters) for all that the app answers."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = start + re.sub(r"^\^|\\Z|\$|/\?|\\", "", str(each.pattern))
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, route)
        elif view := getattr(each.callback, "cls", None):
            for method in view().allowed_methods:
                if (name := getattr(view, method.lower()).__name__) != "options":
                    yield "api:review" if name == "review" else name, method, route
        else:
            is_api = route.startswith("api/")
            name = f"api:{each.callback.__name__}" if is_api else each.name
            for method in ("GET", "POST"):
                yield "admin" if route.startswith("admin/") else name, method, route


@pytest.fixture
def walk(new_team, monkeypatch):
    monkeypatch.setattr(outbound, "resolve", lambda host: ["93.184.216.34"])
    monkeypatch.setattr(throttle, "STRANGERS_A_MINUTE", 1000)
    team, other = new_team(), new_team(slug="other", staff={"zoe": "lead"})
    image = pictures.as_data_uri(picture(side=60))
    team.import_labeled([row | {"photo": image} for row in separable(30)])
    team.add_items(start=30)
    hook = add_webhook(team.member("lea"), "https://hooks.test/")
    sent = Delivery.objects.create(webhook=hook, announcement=OutboxEvent.objects.first())
    upload = keep_upload(team.project, Import.Kind.ITEMS, ContentFile(b"id\n1\n", "a.csv"))
    team._import(Import.Kind.PREDICTIONS, [{"id": "i0", "mine": "ok"}], {})
    clients = {name: (team.browser(name), team.api(name)) for name in ROLES}
    clients |= {"zoe": (other.browser("zoe"), other.api("zoe")), None: (Client(), Api())}
    values = {
        "slug": "p", "item_id": "i0", "step": "people", "section": "flow", "ending": "csv",
        "what": "labels", "import_id": upload.pk, "run_id": team.retrain().pk,
        "member_id": team.member("bob").pk, "class_id": team.project.classes[0].pk,
        "field_id": team.project.fields[0].pk, "webhook_id": hook.pk, "delivery_id": sent.pk,
        "assignment_id": team.take("ann").pk, "token_id": team.member("ann").user.tokens.get().pk,
        "model_id": ComparedModel.objects.get().pk,
    }  # fmt: skip

    def ask(person, name, method, route, **others):
        known = values | others
        fill = (
            (lambda _: "1") if name == "admin" else lambda found: str(known[found[1] or found[2]])
        )
        address = "/" + PARAMETER.sub(fill, route) + "?id=i0" * (name in ("item", "image"))
        body = '{"slug": "new"}' if name == "create_project" else "{}"
        with transaction.atomic():
            client = clients[person][route.startswith("api/")]
            reply = client.generic(method, address, body * (method != "GET"), "application/json")
            transaction.set_rollback(True)
        is_sent_away = reply.status_code == 302 and re.search("sign-in|login", reply.url)
        return 401 if is_sent_away else reply.status_code

    return ask


@pytest.mark.one_database
def test_each_address_lets_in_only_those_whom_it_is_for(walk):
    needs = {name: need for need, names in NEEDS.items() for name in names.split()}
    assert {name for name, _, _ in routes()} == set(needs)
    # Reading comes first, because the deleting of a file is not rolled back.
    for name, method, route in sorted(routes(), key=lambda each: each[1] != "GET"):
        if needs[name] == "nothing" or route in ("admin/login/", "admin/logout/"):
            continue
        for person in (None, *ROLES, "zoe") if name != "admin" else (None, "lea"):
            status = walk(person, name, method, route)
            case = (person, method, route, status)
            if person in ALLOWED[needs[name]]:
                assert status not in (401, 403, 404, 500), case
            else:
                assert status in (401, 403, 404) or (name, status) == ("metrics", 405), case
                # Not even that the project exists is told to an outsider.
                assert status == 404 or not (person == "zoe" and "slug" in route), case
        # The upload's page goes back to the list, as it does for one that has been imported.
        if "_id>" in route and "slug" in route and name not in ("columns", "welcome"):
            assert walk("zoe", name, method, route, slug="other") in (400, 404, 405), (
                method,
                route,
            )
