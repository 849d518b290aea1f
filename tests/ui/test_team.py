from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from labels.actions.people.inviting import invite
from labels.actions.sweeping import sweep
from labels.models import Import, Invitation, Project, User

NEWCOMER = {
    "username": "new",
    "password1": "a long enough phrase",
    "password2": "a long enough phrase",
}


@pytest.fixture
def link(team):
    return invite(team.member("lea"), "expert")[0]


def test_a_link_makes_one_member(team, link):
    assert Client().post(link, NEWCOMER).url == "/p/p/expert/"
    assert "no longer works" in Client().post(link, NEWCOMER | {"username": "second"}).text
    assert not User.objects.filter(username="second").exists()
    assert link.split("/")[-2] not in str(list(Invitation.objects.values()))


def test_a_link_cannot_take_over_an_account_or_lower_a_members_role(team, link):
    assert "already exists" in Client().post(link, NEWCOMER | {"username": "LEA"}).text
    for name, role in (("lea", "lead"), ("eve", "expert")):
        assert f"You are {role} here already" in team.browser(name).post(link, follow=True).text
        assert (team.member(name).role, Invitation.objects.count()) == (role, 1)


def test_a_link_raises_a_members_role(team, link):
    assert team.browser("ann").post(link).url == "/p/p/expert/"
    assert (team.member("ann").role, Invitation.objects.count()) == ("expert", 0)


def test_somebody_from_another_project_joins_with_their_account(new_team, team, link):
    new_team(slug="other", staff={"zoe": "reviewer"}).browser("zoe").post(link)
    assert team.member("zoe").role == "expert"


@pytest.mark.parametrize("how", ["expired", "revoked", "lead removed"])
def test_a_link_lapses(team, link, how):
    if how == "expired":
        Invitation.objects.update(expires_at=timezone.now())
    elif how == "revoked":
        team.browser("lea").post("/p/p/team/", {"revoke": ""})
    else:
        team.project.members.filter(name="lea").update(is_active=False)
    assert "no longer works" in Client().post(link, NEWCOMER).text


def test_the_last_lead_cannot_step_down(team):
    lea, address = team.browser("lea"), "/p/p/team/{}/".format
    page = lea.post(
        address(team.member("lea").pk), {"action": "keep", "role": "reviewer"}, follow=True
    )
    assert "needs a lead" in page.text
    lea.post(address(team.member("ann").pk), {"action": "remove", "role": "reviewer"})
    assert (team.member("lea").role, team.member("ann").is_active) == ("lead", False)


def test_leads_start_projects_and_reviewers_do_not(team):
    assert team.browser("ann").post("/projects/new/", {"name": "P"}).status_code == 403
    for name in ("P", "詐欺"):
        team.browser("lea").post("/projects/new/", {"name": name})
    assert list(Project.objects.order_by("id").values_list("slug", flat=True)) == [
        "p",
        "p-2",
        "project",
    ]


def upload(team, name, content):
    form = {"kind": "items", "file": SimpleUploadedFile(name, content)}
    return team.browser("lea").post("/p/p/data/", form, follow=True)


def test_an_unreadable_upload_names_the_box_that_mends_it(team):
    page = upload(team, "a.csv", "id,text\n1,Łukasz\n2,Gdańsk\n".encode("cp1250"))
    assert "with “Encoding”" in page.text
    again = team.browser("lea").post(page.wsgi_request.path, {"encoding": "cp1250", "reread": ""})
    assert "Gdańsk" in again.text


def test_an_upload_that_nobody_confirms_is_never_imported_and_then_deleted(team):
    upload(team, "a.csv", b"id,text\n1,hello\n")
    stored = Import.objects.get().upload
    sweep()
    assert (Import.objects.get().state, team.export()) == ("draft", {})
    Import.objects.update(created_at=timezone.now() - timedelta(days=2))
    sweep()
    assert not Import.objects.exists()
    assert not stored.storage.exists(stored.name)
