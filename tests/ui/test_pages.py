import csv
import io

import pytest
from django.test import Client

from labels.actions.people import invitation_link
from labels.actions.projects import update_project
from tests.samples import separable

PASSWORD = {"new_password1": "a long enough phrase", "new_password2": "a long enough phrase"}
MARKUP = "<script>alert(1)</script>"


@pytest.mark.parametrize(
    ("name", "page"), [("ann", "/p/p/review/"), ("eve", "/p/p/expert/"), ("lea", "/p/p/")]
)
def test_a_link_sets_the_password_lands_on_the_work_and_works_once(new_team, team, name, page):
    new_team(slug="another")
    link, browser = invitation_link(team.member(name).user, "p"), Client()
    form = browser.get(link).url
    assert browser.post(form, PASSWORD).url == page
    assert browser.get(page).status_code == 200
    assert "no longer works" in Client().get(link, follow=True).text
    assert Client().login(username=name, password=PASSWORD["new_password1"])


@pytest.mark.parametrize("page", ["", "review/", "expert/", "data/", "item/", "labels.csv"])
def test_strangers_and_other_projects_leads_see_nothing(new_team, team, page):
    other = new_team(slug="other", staff={"zoe": "lead"})
    assert Client().get(f"/p/p/{page}").url.startswith("/sign-in/")
    assert other.browser("zoe").get(f"/p/p/{page}").status_code == 404


@pytest.mark.parametrize("page", ["retrain/", "fields/", "data/", "item/?id=i0"])
def test_a_reviewer_cannot_post_to_the_leads_pages(team, page):
    team.add_items()
    assert team.browser("ann").post(f"/p/p/{page}", {"label": "ok"}).status_code == 403


def test_users_text_stays_text(new_team):
    team = new_team(classes=[MARKUP, "ok"])
    update_project(team.project, name=MARKUP, description=MARKUP, guidelines=MARKUP)
    team.import_items(
        [{"id": MARKUP, MARKUP: MARKUP, "picture": f'data:image/png;base64,">{MARKUP}'}]
    )
    lea = team.browser("lea")
    pages = [lea.post("/p/p/review/").json()["html"]]
    team.import_reviews((MARKUP, MARKUP, MARKUP))
    pages += [
        lea.get(f"/p/p/{each}").text for each in ["", "review/", "data/", f"item/?id={MARKUP}"]
    ]
    for page in pages:
        assert MARKUP not in page
        assert "&lt;script&gt;" in page


def test_the_lead_changes_fields(team):
    team.import_labeled(separable(3))
    x, y = (each.pk for each in team.project.fields)
    lea = team.browser("lea")
    lea.post("/p/p/fields/", {f"kind-{x}": "category", f"used-{x}": "on", f"kind-{y}": "number"})
    saved = [("category", False, True), ("number", False, False)]
    assert [(each.kind, each.shown, each.used) for each in team.project.fields] == saved

    shown_scores = {f"kind-{x}": "text", f"kind-{y}": "probability", f"shown-{y}": "on"}
    assert "never shown" in lea.post("/p/p/fields/", shown_scores, follow=True).text
    assert [(each.kind, each.shown, each.used) for each in team.project.fields] == saved


def test_the_lead_downloads_the_labels(team):
    team.import_labeled(separable(3))
    reply = team.browser("lea").get("/p/p/labels.csv")
    rows = list(csv.DictReader(io.StringIO(reply.getvalue().decode())))
    assert reply["Content-Disposition"] == 'attachment; filename="p-labels.csv"'
    assert [(row["id"], row["label"], row["source"]) for row in rows][1] == ("i1", "scam", "import")
    assert team.browser("lea").get("/p/p/labels.doc").status_code == 400


def test_a_late_answer_is_explained_and_brings_the_next_item(new_team):
    team = new_team("single")
    team.add_items(2)
    team.expire(late := team.take("ann"))
    team.answer("bob", "ok")
    reply = team.browser("ann").post("/p/p/review/", {"assignment": late.pk, "label": "ok"}).json()
    assert "was not stored" in reply["notice"]
    assert reply["assignment"] not in (None, late.pk)


@pytest.mark.parametrize(
    ("classes", "keys"),
    [(["1", "0"], ["1", "0"]), (["no", "yes"], ["1", "2"]), (list("abcdefghij"), [""] * 10)],
)
def test_the_keys_fit_the_classes(new_team, classes, keys):
    team = new_team(classes=classes)
    team.add_items()
    reply = team.browser("ann").post("/p/p/review/")
    assert reply.context["choices"] == list(zip(keys, classes, strict=True))


def test_a_lead_reads_a_reviewers_record_and_voids_their_reviews(team):
    team.add_items(30)
    team.work(lambda name, key: "scam" if name == "cat" or int(key[1:]) % 2 else "ok")
    team.retrain()
    lead, address = team.browser("lea"), f"/p/p/reviewers/{team.member('cat').pk}/"
    rows = lead.get("/p/p/reviewers/").context["rows"]
    assert rows[0].member.name == "cat"
    assert rows[0].accuracy.high < rows[1].accuracy.value
    assert rows[0].mistakes[0][:2] == ("ok", "scam")
    assert rows[0].record.seconds < 5
    assert team.browser("eve").post(address, {"action": "suspend"}).status_code == 403
    assert lead.post(address, {"action": "void"}).status_code == 400
    page = lead.post(address, {"action": "void", "sure": "on"}, follow=True)
    assert (page.context["row"].reviews, page.context["row"].voided) == (0, rows[0].reviews)


def test_a_lead_raises_the_budget_on_the_overview(new_team):
    team = new_team("adaptive")
    lead = team.browser("lea")
    assert b"from 1 to 20" in lead.post("/p/p/budget/", {"budget": "0.5"}, follow=True).content
    assert (
        lead.post("/p/p/budget/", {"budget": "2.25"}, follow=True).context["ledger"].budget == 2.25
    )
