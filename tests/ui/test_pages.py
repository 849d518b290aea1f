import csv
import io

import pytest
from django.test import Client
from django.urls import reverse

from labels.actions.people.links import invitation_link
from labels.actions.projects.projects import update_project
from labels.actions.reviewing.answering import skip
from labels.rules.flows import Flow
from labels.ui.tags.content import markdown
from labels.ui.urls import IN_A_PROJECT
from tests.samples import separable
from tests.teams import sync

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
    assert team.member(name).user.check_password(PASSWORD["new_password1"])


def addresses(team):
    """Every page of a project. It fails for an address whose arguments it does not know."""
    values = {
        "step": "people", "section": "flow", "ending": "csv", "import_id": 1, "what": "labels",
        "webhook_id": 1,
        "member_id": team.member("ann").pk, "class_id": team.project.classes[0].pk,
        "run_id": team.project.run_id or 1,
    }  # fmt: skip
    return {
        each.name: reverse(
            each.name,
            kwargs={"slug": "p"} | {key: values[key] for key in each.pattern.regex.groupindex},
        )
        for each in IN_A_PROJECT
        if each.name != "welcome"
    }


@pytest.mark.parametrize("flow", list(Flow))
def test_every_page_of_an_empty_project_opens(new_team, flow):
    team = new_team(flow)
    lea = team.browser("lea")
    for page, address in addresses(team).items():
        expected = {"run": 404, "model": 404, "image": 404, "webhook": 404}.get(page, 200)
        assert lea.get(address, follow=True).status_code == expected, page


def test_users_text_stays_text(new_team):
    team = new_team(classes=[MARKUP, "ok", "third"])
    update_project(team.project, name=MARKUP, description=MARKUP, guidelines=MARKUP)
    picture = f'data:image/png;base64,">{MARKUP}'
    team.import_items(
        [{"id": f"{MARKUP}{n}", MARKUP: f"{MARKUP} {n % 3}", "picture": picture} for n in range(40)]
    )
    team.import_reviews(
        *(
            (f"{MARKUP}{n}", name, [MARKUP, "ok"][(n + len(name)) % 5 < 2])
            for n in range(30)
            for name in (MARKUP, "a", "bb")
        )
    )
    team.retrain()
    skip(team.take("ann"), MARKUP, asks_expert=True)
    lea = team.browser("lea")
    (task,) = sync(lea, "expert")["tasks"]
    (result,) = sync(lea, "expert", answers=[{"assignment": task["assignment"], "label": MARKUP}])[
        "results"
    ]
    pages = [task["html"], result["second_look"], lea.get("/p/p/item/", {"id": f"{MARKUP}0"}).text]
    others = {
        page: address
        for page, address in addresses(team).items()
        if page not in ("export", "image", "webhook", "model", "jobs", "save")
    }
    pages += [lea.get(address, follow=True).text for address in others.values()]
    for page in pages:
        assert MARKUP not in page
        assert "&lt;script&gt;" in page


def test_guidelines_are_markdown_that_can_neither_run_nor_fetch():
    html = markdown(
        "# Rules\n**bold** [a](javascript:x) [b](https://a.test) ![c](https://a.test/c.png) <b>"
    )
    assert "<h3>Rules</h3>" in html
    assert "<strong>bold</strong>" in html
    assert 'rel="noopener noreferrer"' in html
    assert not any(bad in html for bad in ('href="javascript', "<img", "<b>"))


def test_the_lead_changes_fields(team):
    team.import_labeled(separable(3))
    x, y = (each.pk for each in team.project.fields)
    lea = team.browser("lea")
    lea.post("/p/p/data/", {f"kind-{x}": "category", f"used-{x}": "on", f"kind-{y}": "number"})
    saved = [("category", False, True), ("number", False, False)]
    assert [(each.kind, each.shown, each.used) for each in team.project.fields] == saved

    shown_scores = {f"kind-{x}": "text", f"kind-{y}": "probability", f"shown-{y}": "on"}
    assert "never shown" in lea.post("/p/p/data/", shown_scores, follow=True).text
    assert [(each.kind, each.shown, each.used) for each in team.project.fields] == saved


def test_the_lead_downloads_the_labels(team):
    team.import_labeled(separable(3))
    reply = team.browser("lea").get("/p/p/labels.csv")
    rows = list(csv.DictReader(io.StringIO(reply.getvalue().decode())))
    assert reply["Content-Disposition"] == 'attachment; filename="p-labels.csv"'
    assert [(row["id"], row["label"], row["source"]) for row in rows][1] == ("i1", "scam", "import")
    assert team.browser("lea").get("/p/p/labels.doc").status_code == 400


def test_a_lead_reads_a_reviewers_record_and_voids_their_reviews(team):
    team.add_items(30)
    team.work(lambda name, key: "scam" if name == "cat" or int(key[1:]) % 2 else "ok")
    team.retrain()
    lead, address = team.browser("lea"), f"/p/p/team/{team.member('cat').pk}/"
    rows = lead.get("/p/p/team/").context["rows"]
    assert rows[0].member.name == "cat"
    assert rows[0].accuracy.high < rows[1].accuracy.value
    assert rows[0].mistakes[0][:2] == ("ok", "scam")
    assert rows[0].stats.seconds < 5
    assert team.browser("eve").post(address, {"action": "suspend"}).status_code == 403
    assert "tick the box" in lead.post(address, {"action": "void"}, follow=True).text
    page = lead.post(address, {"action": "void", "sure": "on"}, follow=True)
    assert (page.context["row"].reviews, page.context["row"].voided) == (0, rows[0].reviews)


def test_a_lead_raises_the_budget_on_the_overview(new_team):
    team = new_team("adaptive")
    lead = team.browser("lea")
    assert (
        b"greater than or equal to 1"
        in lead.post("/p/p/settings/budget/", {"budget": "0.5"}, follow=True).content
    )
    assert (
        lead.post("/p/p/settings/budget/", {"budget": "2.25"}, follow=True).context["ledger"].budget
        == 2.25
    )
