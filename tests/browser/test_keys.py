"""The review page's keys, in Chromium and in Firefox. What is typed is never a command."""

import json
import time

import pytest

from tests.browsers import PASSWORD
from tests.firefox import firefox_page
from tests.samples import write_csv
from tests.services import wait_for

pytestmark = pytest.mark.one_database

MORE_CLASSES = ["billing", "sales", "tech", "été", *(f"other topic {n}" for n in range(40))]
LONG_TEXT = "\n".join(f"line {n}" for n in range(50))
# The part of the document that the answers do not cover.
READABLE = "[scrollY, scrollY + document.querySelector('.answers').getBoundingClientRect().top]"
ON_A_MAC = "Object.defineProperty(navigator, 'platform', { value: 'MacIntel' })"
# What a Mac's Option key and a Polish AltGr key make of the tools' letters.
ACCENTS = [
    {"key": "Dead", "code": "KeyE", "altKey": True},
    {"key": "Dead", "code": "KeyU", "altKey": True},
    {"key": "ß", "code": "KeyS", "altKey": True},
    {"key": "ż", "code": "KeyZ", "altKey": True, "ctrlKey": True},
]


@pytest.fixture(params=["chromium", "firefox"])
def page(request, site):
    if request.param == "chromium":
        yield request.getfixturevalue("visitors").open()
    else:
        with firefox_page(site.folder / "firefox") as page:
            yield page


class Desk:
    def __init__(self, site, page):
        self.site, self.page = site, page
        self.press, self.type = page.keyboard.press, page.keyboard.type

    def get(self, selector, name):
        return self.page.evaluate(f"document.querySelector({selector!r})?.{name}")

    def wait_for_text(self, text):
        wait_for(lambda: text in (self.get("main", "innerText") or ""), text)

    def open(self, queue):
        self.page.goto(f"{self.site.url}/p/p/{queue}/")
        self.read()

    def read(self):
        wait_for(lambda: self.get("#task .text", "textContent"), "an item")
        time.sleep(0.45)  # An expert's page takes a quicker key for a slip.

    def move_on(self, key):
        """Gives the assignment that was on show."""
        before = wait_for(lambda: self.get("#task", "dataset.assignment"), "an item")
        self.press(key)
        wait_for(lambda: self.get("#task", "dataset.assignment") != before, f"{key} to act")
        return before

    def leaves_accents_alone(self):
        events = [json.dumps(each | {"bubbles": True, "cancelable": True}) for each in ACCENTS]
        send = "document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {}))"
        return all(self.page.evaluate(send.format(each)) for each in events)

    def stored(self, kind):
        return self.site.query(
            "SELECT name, note FROM labels_review "
            "JOIN labels_labelclass ON label_id = labels_labelclass.id "
            f"WHERE kind = '{kind}' ORDER BY labels_review.id"
        )


def test_digits_answer_and_typed_classes_and_notes_are_never_commands(site, page):
    site.run("create_project", "p", "--classes", "0,1,unsure", "--flow", "single")
    rows = [{"id": n, "text": f"ticket {n}\n{LONG_TEXT}"} for n in range(8)]
    site.run("import_items", "p", write_csv(site.folder / "items.csv", rows))
    site.serve("--only", "web", "--workers", 1)
    desk = Desk(site, page)
    page.goto(site.run("add_user", "eve", "--project", "p", "--role", "expert"))
    page.evaluate(
        f"[...document.querySelectorAll('[type=password]')].map(box => box.value = '{PASSWORD}')"
    )
    page.click(".primary")
    desk.wait_for_text("Nothing waits for you")

    answer_with_digits(desk)
    lea = site.client("lea", "lead")
    for name in MORE_CLASSES:
        lea.post("projects/p/classes/", json={"name": name}).raise_for_status()
    review_by_typing(desk)
    settle_by_typing(desk)
    review_on_a_mac(desk)
    assert [name for name, _ in desk.stored("review")] == ["1", "0", "tech", "été"]


def answer_with_digits(desk):
    desk.open("review")
    desk.type("2u")
    for key in "10":
        desk.move_on(key)
    desk.press("e")
    desk.type("0 or 1?")
    desk.move_on("Enter")

    # Leaving sends the question, which could still be undone.
    desk.open("expert")
    # The second look arrives while the note is being written.
    desk.type("1t")
    desk.wait_for_text("0 or 1?")
    desk.read()
    desk.type("guess 0")
    desk.open("expert")
    desk.wait_for_text("You said “1”")
    # There is no box for a class here, so these words confirm, tick and skip nothing.
    for word in ("grade 0\n", "sales\n"):
        desk.type(word)
        desk.wait_for_text("Typed words do nothing here.")
        desk.press("Escape")
        time.sleep(1)
    assert (desk.stored("expert"), desk.get("#gold", "checked")) == ([], False)
    desk.move_on("Enter")
    assert desk.stored("expert") == [("1", "guess 0")]


def review_by_typing(desk):
    page = desk.page
    desk.open("review")
    desk.press("?")
    assert desk.get("#help-dialog", "open")
    desk.press("Escape")
    wait_for(lambda: desk.get(".type-ahead", "matches(':focus')"), "the box to have the focus")
    desk.press("ArrowDown")
    assert page.evaluate("scrollY") > 0
    page_down_to_the_end(desk)

    page.click("aside h1")
    page.evaluate("scrollTo(0, 0)")
    page_down_to_the_end(desk)
    desk.type("sales")
    assert desk.get(".type-ahead", "value") == "sales"
    desk.press("Escape")
    desk.type("tech")
    desk.move_on("Enter")
    assert desk.leaves_accents_alone()
    desk.press("Alt+e")
    desk.type("Is it sales?")
    desk.move_on("Enter")


def page_down_to_the_end(desk):
    end = desk.page.evaluate("document.documentElement.scrollHeight - innerHeight")
    assert end > 1000
    start, until = desk.page.evaluate(READABLE)
    while start < end - 1:
        read_until = until
        desk.press("PageDown")
        start, until = desk.page.evaluate(READABLE)
        assert start < read_until < until


def settle_by_typing(desk):
    desk.open("expert")
    desk.type("tech\n")
    desk.wait_for_text("Is it sales?")
    desk.read()
    desk.type("sales, or no such class\n")
    assert desk.get(".type-ahead", "value") == "sales, or no such class"
    desk.press("Escape")
    desk.press("Alt+t")
    desk.type("it asks for a refund")
    desk.press("Alt+g")
    assert desk.get("#gold", "checked")
    desk.page.click("#gold")
    desk.type("billing")
    desk.move_on("Enter")
    assert desk.stored("expert")[1:] == [("billing", "it asks for a refund")]
    assert desk.site.count("item", "is_gold") == 0


def review_on_a_mac(desk):
    desk.page.add_init_script(ON_A_MAC)
    desk.open("review")
    assert desk.get("#undo kbd", "textContent") == "Ctrl U"
    desk.type("sales")
    undone = desk.get("#task", "dataset.assignment")
    desk.press("Enter")
    desk.press("Control+u")
    assert desk.leaves_accents_alone()
    desk.type("ete")
    assert desk.move_on("Enter") == undone
    desk.press("Control+s")
    desk.move_on("2")
    wait_for(lambda: len(desk.stored("review")) == 4, "the next answer to send it")
