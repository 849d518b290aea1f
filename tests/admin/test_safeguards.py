"""The admin beside other people: it undoes nothing, locks nobody out, and signs what it does."""

import re

import pytest
from django.core.management import call_command
from django.test import Client

from labels.actions.people.links import invitation_link
from labels.actions.people.members import add_member, open_account, update_account, update_member
from labels.actions.projects.classes import add_classes, merge_classes, update_class
from labels.actions.projects.projects import update_fields, update_project, update_schedule
from labels.errors import Conflict
from labels.models import Deletion, Project, Token, User
from tests.forms import OpenPage

SAVE = ("_save", "Save")


@pytest.fixture
def root(team):
    """An admin who is in no project."""
    update_account(open_account("root"), is_staff=True, is_superuser=True)
    (browser := Client()).force_login(open_account("root"))
    return browser


def edit(browser, row):
    return OpenPage(browser, f"/admin/labels/{row._meta.model_name}/{row.pk}/change/")


def act(browser, action, row):
    chosen = {"action": action, "_selected_action": row.pk}
    return browser.post(f"/admin/labels/{row._meta.model_name}/", chosen, follow=True).text


def test_a_project_form_that_was_left_open_undoes_nothing(team, root):
    team.add_items()
    update_project(team.project, guidelines="Old\ntext")
    (spam,) = add_classes(team.project, ["spam"])
    page, scam = edit(root, team.project), team.project.classes[1]
    update_project(team.project, flow="single", guidelines="New")
    update_fields(team.project, {"text": {"shown": False}})
    update_class(scam, precision=0.9)
    merge_classes(spam, scam)
    classes = page.reply.context["inline_admin_formsets"][0].formset.prefix
    page.send(SAVE, name="Named", **{f"{classes}-1-second_review": "always"})
    project = team.project
    assert (project.name, project.flow, project.guidelines) == ("Named", "single", "New")
    assert not project.fields[0].shown
    assert [(each.second_review, each.precision) for each in project.classes] == [
        ("gate", None),
        ("always", 0.9),
    ]

    refused = page.send(SAVE, guidelines="Mine", hold_minutes=3)
    assert "Somebody else set this to “New”" in refused.text
    assert (team.project.guidelines, team.project.hold_minutes) == ("New", 10)
    refused.send(SAVE)
    project = team.project
    assert (project.guidelines, project.hold_minutes, project.flow) == ("Mine", 3, "single")


def test_the_other_forms_undo_nothing(team, root):
    ann = team.member("ann")
    person, member, schedule = (edit(root, each) for each in (ann.user, ann, team.project.schedule))
    update_account(ann.user, is_active=False)
    update_member(ann, is_active=False)
    update_schedule(team.project, enabled=False)
    person.send(SAVE, email="ann@example.com")
    member.send(SAVE, role="expert")
    schedule.send(SAVE, after_changes=7)
    ann, saved = team.member("ann"), team.project.schedule
    assert (ann.user.email, ann.user.is_active) == ("ann@example.com", False)
    assert (ann.role, ann.is_active, saved.after_changes, saved.enabled) == (
        "expert",
        False,
        7,
        False,
    )


def test_the_log_names_the_admin_and_the_settings_as_the_form_does(team, root):
    team.add_items()
    lea = team.api("lea")
    seen, page = len(lea.all("log/")), edit(root, team.project)
    classes, fields = (each.formset.prefix for each in page.reply.context["inline_admin_formsets"])
    rows = {f"{classes}-1-second_review": "never", f"{fields}-0-used": False}
    page.send(SAVE, flow="single", flag_cap=9, guidelines="Be fair", **rows)
    edit(root, team.project.schedule).send(SAVE, nightly_at="04:30")
    edit(root, team.member("ann")).send(SAVE, role="expert")
    edit(root, team.member("bob").user).send(SAVE, is_active=False)
    assert [(each["by"], each["text"]) for each in lea.all("log/")[seen:]] == [
        ("root", text)
        for text in (
            "Set “Most open flags” to 9.",
            "Set “Flow” to “Single review”.",
            "Saved version 1 of the guidelines.",
            "Set “Second review” to “only in audits” for the class scam.",
            "Set “Used by the model” to off for the field text.",
            "Set “Time of the nightly run” to 04:30.",
            "Made ann expert.",
            "Deactivated the account of bob.",
        )
    ]
    assert team.browser("lea").get("/p/p/log/").text.count("By root.") == 8
    assert "by root" in team.browser("lea").get("/p/p/guidelines/").text


@pytest.mark.parametrize("box", ["is_active", "is_superuser"])
def test_the_last_admin_stays(team, root, box):
    page = edit(root, open_account("root"))
    assert "root is the last admin" in page.send(SAVE, **{box: False}).text
    update_account(team.member("ann").user, is_staff=True, is_superuser=True)
    page.send(SAVE, **{box: False})
    assert not getattr(open_account("root"), box)


def test_the_last_lead_stays(team, root):
    lea = team.member("lea")
    for row, change in [
        (lea, {"role": "expert"}),
        (lea, {"is_active": False}),
        (lea.user, {"is_active": False}),
    ]:
        assert "p needs a lead, and lea is its last" in edit(root, row).send(SAVE, **change).text
    assert team.browser("lea").get("/p/p/settings/").status_code == 200
    add_member(team.project, "eve", "lead")
    edit(root, lea).send(SAVE, role="expert")
    assert team.member("lea").role == "expert"


def test_a_project_with_no_lead_can_still_be_staffed(new_team, root):
    other = new_team(slug="other", staff={"zoe": "reviewer"})
    edit(root, other.member("zoe")).send(SAVE, role="expert")
    assert other.member("zoe").role == "expert"


def test_a_deactivated_person_gets_no_way_in(team, root):
    ann = team.member("ann")
    earlier = invitation_link(ann.user)
    update_account(ann.user, is_active=False)
    assert "no longer works" in Client().get(earlier, follow=True).text
    for action in ("show_links", "show_tokens"):
        text = act(root, action, ann.user)
        assert "ann is deactivated" in text
        assert "/welcome/" not in text
    assert not Token.objects.exists()
    team.api("lea").call("POST", f"members/{ann.pk}/reset/", expect=409)
    lea = team.browser("lea")
    assert "deactivated" in lea.get("/p/p/team/").text
    assert "Make a link" not in lea.get(f"/p/p/team/{ann.pk}/").text
    with pytest.raises(Conflict, match="deactivated"):
        add_member(team.project, "ann", "expert")

    added = OpenPage(root, "/admin/labels/user/add/").send(SAVE, username="dan", is_active=False)
    assert "/welcome/" not in added.text
    call_command("add_admin", "dan")
    assert User.objects.get(username="dan").is_active


def test_a_password_link_is_logged_and_revokes_the_tokens(team, root):
    ann = team.api("ann")
    link = re.search(r"/welcome/[^<\s]+", act(root, "show_links", team.member("ann").user))[0]
    entry = team.api("lea").all("log/")[-1]
    assert (entry["by"], entry["text"]) == ("root", "Made a link that resets the password of ann.")
    OpenPage(Client(), link).send(new_password1="a long phrase", new_password2="a long phrase")
    assert ann.next().status_code == 401


def test_the_admin_who_makes_a_project_leads_it(root):
    OpenPage(root, "/admin/labels/project/add/").send(SAVE, slug="q", name="Q", guidelines="Hi")
    assert root.get("/p/q/settings/").status_code == 200
    assert Project.objects.get(slug="q").versions.get().by.name == "root"


def test_a_project_is_archived_and_deleted(team, root):
    team.add_items(3)
    act(root, "archive", team.project)
    assert team.project.is_archived
    act(root, "unarchive", team.project)
    assert not team.project.is_archived
    assert "delete_selected" not in root.get("/admin/labels/project/").text
    assert f"/{team.pk}/delete/" in edit(root, team.project).text
    page = OpenPage(root, f"/admin/labels/project/{team.pk}/delete/")
    assert "confirm with its short name" in page.send(confirmation="yes").text
    assert "p is deleted" in page.send(confirmation="p").text
    assert not Project.objects.exists()
    deletion = Deletion.objects.get()
    assert (deletion.slug, deletion.items, deletion.by.username) == ("p", 3, "root")
