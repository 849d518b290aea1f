import re

import pytest
from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext

from labels.actions.people.members import update_account
from labels.formats.images import pictures
from labels.models import Deletion, Job, Member, Project, User
from tests.samples import picture, separable

RECORDS = ["review", "decision", "flag", "run", "import", "token", "deletion"]


@pytest.fixture
def browser(team):
    update_account(team.member("lea").user, is_staff=True, is_superuser=True)
    return team.browser("lea")


def submit(browser, address, **changes):
    """Post the form as the page has filled it in, with these changes."""
    context = browser.get(address).context
    forms = [context["adminform"].form]
    for inline in context["inline_admin_formsets"]:
        forms += [inline.formset.management_form, *inline.formset.forms]
    values = {field.html_name: field.value() for form in forms for field in form} | changes
    posted = {
        name: value for name, value in values.items() if value is not None and value is not False
    }
    return browser.post(address, posted, follow=True)


def fill(team, start):
    team.import_labeled(separable(60, flipped=4, start=start))
    team.import_reviews(*((f"i{start + n}", "ann", "ok") for n in range(5)))
    team.retrain()
    team.api("ann")
    Deletion.objects.create(slug="gone", items=0, by=team.member("lea").user)


def test_every_list_search_and_row_opens_with_the_same_queries_for_more_rows(team, browser):
    browser.get("/admin/")  # The first request registers its pages.
    counts = []
    for start in (0, 60):
        fill(team, start)
        counts.append({})
        for model in admin.site._registry:
            address = f"/admin/labels/{model._meta.model_name}/"
            with CaptureQueriesContext(connection) as queries:
                assert browser.get(address).status_code == 200
            counts[-1][model] = len(queries)
            assert browser.get(address, {"q": "i1"}).status_code == 200
            assert browser.get(f"{address}{model.objects.first().pk}/change/").status_code == 200
    assert counts[0] == counts[1]
    names = {model._meta.model_name for model in counts[0]}
    assert names == {"user", "member", "project", "schedule", "item", *RECORDS}


def test_items_are_found_by_id_content_and_label(team, browser):
    team.import_labeled([{"id": "a", "text": "Win <b>gold</b>", "label": "scam"}])
    team.import_labeled([{"id": "b", "text": "See you soon", "label": "ok"}])
    for query in [{"q": "GOLD"}, {"q": "a", "class": "scam"}, {"class": "scam"}]:
        page = browser.get("/admin/labels/item/", query)
        assert [item.external_id for item in page.context["cl"].result_list] == ["a"]
    page = browser.get(f"/admin/labels/item/{team.item('a').pk}/history/", follow=True)
    assert "imported from file.csv" in page.text
    assert "Win &lt;b&gt;gold" in page.text


def test_an_image_is_named_and_not_spelled_out(team, browser):
    team.import_items([{"id": "a", "text": "my cat", "photo": pictures.as_data_uri(picture())}])
    assert "(image) · my cat" in browser.get("/admin/labels/item/").text
    assert "base64" not in browser.get(f"/admin/labels/item/{team.item('a').pk}/change/").text


def test_nothing_but_a_project_is_deleted_and_no_record_is_edited(team, browser):
    fill(team, 0)
    for model in admin.site._registry:
        name = model._meta.model_name
        row = f"/admin/labels/{name}/{model.objects.first().pk}"
        status = browser.post(f"{row}/delete/", {"post": "yes"}).status_code
        assert status == (200 if model is Project else 403)
        if name in RECORDS:
            assert browser.post(f"{row}/change/").status_code == 403
        if name in [*RECORDS, "item"]:
            assert browser.post(f"/admin/labels/{name}/add/").status_code == 403


def test_a_project_is_created_with_its_classes_and_schedule(browser):
    prefix = (
        browser.get("/admin/labels/project/add/").context["inline_admin_formsets"][0].formset.prefix
    )
    classes = {f"{prefix}-0-name": "yes", f"{prefix}-1-name": "no"}
    same_as = classes | {f"{prefix}-1-name": "YES"}
    refused = submit(browser, "/admin/labels/project/add/", slug="q", name="Q", **same_as)
    assert "Letter case does not count" in refused.text
    assert 'value="YES"' in refused.text
    assert not Project.objects.filter(slug="q").exists()

    submit(browser, "/admin/labels/project/add/", slug="q", name="Q", flow="gated", **classes)
    project = Project.objects.get(slug="q")
    assert ([each.name for each in project.classes], project.flow) == (["yes", "no"], "gated")
    assert project.schedule.enabled


def test_changing_the_flow_and_a_field_goes_through_the_actions(team, browser):
    team.add_items()
    team.answer("ann", "ok")
    address = f"/admin/labels/project/{team.pk}/change/"
    classes, fields = (
        each.formset.prefix for each in browser.get(address).context["inline_admin_formsets"]
    )
    changes = {
        f"{fields}-0-shown": False,
        f"{classes}-1-second_review": "always",
        f"{classes}-1-name": "x",
    }
    submit(browser, address, flow="single", **changes)
    assert team.standing() == ("final", "ok", "review", 1)
    assert not team.project.fields[0].shown
    assert (team.project.classes[1].name, team.project.classes[1].second_review) == (
        "scam",
        "always",
    )


def test_the_schedule_is_edited_and_a_run_is_asked_for(team, browser):
    address = f"/admin/labels/schedule/{team.project.schedule.pk}/change/"
    submit(browser, address, nightly_at="23:15", after_changes=7, time_zone="Asia/Tokyo")
    schedule = team.project.schedule
    when = schedule.nightly_due_at
    assert (when.hour, when.minute, schedule.after_changes) == (23 - 9, 15, 7)
    browser.post("/admin/labels/project/", {"action": "retrain", "_selected_action": team.pk})
    assert Job.objects.get(kind="retrain").due_at


def test_a_person_is_added_invited_and_removed(team, browser):
    page = submit(browser, "/admin/labels/user/add/", username="dan")
    link = re.search(r"link for dan: (http[^<\s]+)", page.text)[1]
    assert "Welcome, dan" in type(browser)().get(link, follow=True).text
    dan = User.objects.get(username="dan")
    submit(browser, "/admin/labels/member/add/", project=team.pk, user=dan.pk, role="reviewer")
    team.add_items()
    team.take("dan")
    submit(browser, f"/admin/labels/member/{team.member('dan').pk}/change/", is_active=False)
    assert team.item().hold_count == 0


def test_a_label_is_changed_only_as_an_experts_answer(team, browser):
    team.add_items()
    address = f"/admin/labels/item/{team.item().pk}/change/"
    submit(browser, address, ruling="scam", state="excluded", review_count=9)
    assert team.standing() == ("final", "scam", "expert", 0)
    Member.objects.filter(name="lea").update(role="reviewer")
    assert "experts and leads set labels" in submit(browser, address, ruling="ok").text
    assert team.standing()[1] == "scam"


def test_a_search_of_reviews_finds_both_a_reviewer_and_an_item_of_that_name(team, browser):
    team.add_items(2)
    team.import_reviews(("i0", "i1", "ok"), ("i1", "ann", "ok"), ("i0", "bob", "ok"))
    found = browser.get("/admin/labels/review/", {"q": "i1"}).context["cl"].result_list
    assert {each.member.name for each in found} == {"i1", "ann"}


def test_a_long_list_says_where_counting_stopped_and_pages_on(team, browser):
    team.add_items(1100)
    pages = [browser.get("/admin/labels/item/", {"p": number}) for number in (1, 22)]
    assert [each.context["cl"].result_count for each in pages] == [1000, 1100]
    assert ["Counting stopped" in each.text for each in pages] == [True, False]
