import pytest
from playwright.sync_api import expect

from tests.browsers import PASSWORD, press_and_wait
from tests.samples import write_csv
from tests.services import wait_for
from tests.shared import ROOT
from tests.training.snapshots import image_uri

pytestmark = pytest.mark.one_database

TEXTS = [
    "<img src=x onerror=alert(1)> see https://example.org/offer",
    "هل الدراجة ما زالت معروضة للبيع؟ أرجو الرد",
    "自転車はまだ販売していますか。" * 80,
    "x" * 400,
]


def start(site, classes="ok,scam", count=24, **fields):
    site.run("create_project", "p", "--classes", classes, "--flow", "single")
    rows = [{"id": n, "text": f"{TEXTS[n % 4]} number {n}", **fields} for n in range(count)]
    site.run("import_items", "p", write_csv(site.folder / "items.csv", rows))
    site.serve("--only", "web")


def stored(site, assignment):
    found = site.query(
        "SELECT name FROM labels_review JOIN labels_labelclass ON label_id = labels_labelclass.id "
        f"WHERE assignment_id = {assignment}"
    )
    return found[0][0] if found else None


def test_answering_undoing_skipping_and_asking_by_keyboard(site, visitors):
    start(site)
    page = visitors.join("ann", "reviewer", color_scheme="dark")
    page.clock.install()
    page.reload()
    expect(page.locator("#today")).to_have_text("0")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)

    first = press_and_wait(page, "1")
    page.clock.run_for(2900)
    press_and_wait(page, "u")
    expect(page.locator("#task")).to_have_attribute("data-assignment", str(first))
    press_and_wait(page, "2")
    assert stored(site, first) is None
    second = press_and_wait(page, "1")
    assert wait_for(lambda: stored(site, first), "the next answer to send it") == "scam"
    assert stored(site, second) is None
    page.clock.run_for(3000)
    assert wait_for(lambda: stored(site, second), "three seconds to send it") == "ok"
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    page.clock.resume()

    for _ in range(4):
        page.keyboard.down("1")
    page.keyboard.up("1")
    expect(page.locator("#today")).to_have_text("3")

    page.keyboard.press("s")
    visitors.check(page)
    skipped = press_and_wait(page, "2")
    page.keyboard.press("e")
    page.keyboard.type("1 or 2? see the rules")
    asked = press_and_wait(page, "Enter")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
    page.keyboard.press("1")
    page.keyboard.press("Escape")
    with page.expect_response("**/review/"):
        last = press_and_wait(page, "2")
    page.wait_for_timeout(500)
    page.close(run_before_unload=True)
    assert wait_for(lambda: stored(site, last), "the closing tab to send it") == "scam"
    notes = dict(site.query("SELECT id, note FROM labels_assignment WHERE state = 'skipped'"))
    assert notes == {skipped: "It is broken or empty", asked: "1 or 2? see the rules"}
    assert (site.count("review"), site.count("item", "state = 'expert'")) == (4, 2)
    wait_for(lambda: not site.count("assignment", "state = 'held'"), "the holds to be given back")


def test_no_answer_is_lost_to_the_network_a_sign_out_or_a_second_tab(site, visitors):
    start(site)
    page = visitors.join("ann", "reviewer")
    context = page.context
    expect(page.locator("#today")).to_have_text("0")

    # The next items are already here, and a reply that is lost does no harm.
    context.set_offline(True)
    given = {press_and_wait(page, key): label for key, label in [("1", "ok"), ("2", "scam")]}
    expect(page.get_by_text("Answers not saved yet: 2")).to_be_visible()
    page.route("**/review/", lambda route: (route.fetch(), route.abort()), times=1)
    context.set_offline(False)
    expect(page.locator("#trouble")).to_be_hidden()

    context.clear_cookies(name="sessionid")
    given |= {press_and_wait(page, key): label for key, label in [("2", "scam"), ("1", "ok")]}
    page.get_by_role("link", name="Sign in").click()
    page.get_by_label("Username").fill("ann")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    for _ in range(60):
        if site.count("review") < 4:
            page.wait_for_timeout(250)
    assert {key: stored(site, key) for key in given} == given

    # Both tabs show one item. The later answer is refused, and the page says so.
    other = context.new_page()
    other.goto(page.url)
    shown = page.locator("#task").get_attribute("data-assignment")
    expect(other.locator("#task")).to_have_attribute("data-assignment", shown)
    press_and_wait(page, "1")
    wait_for(lambda: page.wait_for_timeout(100) or stored(site, shown), "the first tab's answer")
    press_and_wait(other, "2")
    expect(other.get_by_text("You have already answered 'ok'")).to_be_visible()
    assert (stored(site, shown), site.count("review")) == ("ok", 5)

    # An abandoned question stays with its item, and signing out sends the last answer first.
    other.keyboard.press("e")
    other.keyboard.type("never mind")
    other.keyboard.press("Escape")
    expect(other.get_by_label("What makes it hard?")).to_have_value("")
    last = press_and_wait(other, "1")
    other.get_by_role("button", name="Sign out").click()
    expect(other.get_by_label("Password")).to_be_visible()
    assert stored(site, last) == "ok"


def test_a_phone_shows_any_text_blurred_images_and_many_classes(site, visitors):
    classes = "alpha,beta,gamma,delta,zeta,eta,theta,iota,kappa,lambda"
    start(site, classes, count=4, picture=image_uri([[0, 255], [255, 0]]))
    page = visitors.join("ann", "reviewer", viewport={"width": 375, "height": 667}, has_touch=True)
    picture = page.locator(".picture")
    expect(page.get_by_label("Class", exact=True)).to_be_focused()
    page.clock.install()
    page.reload()
    expect(picture).to_have_css("filter", "none")
    site.query("UPDATE labels_project SET blur_images = TRUE")
    page.clock.run_for(5000)
    expect(picture).not_to_have_css("filter", "none")
    page.keyboard.down("Alt")
    page.keyboard.down("v")
    expect(picture).to_have_css("filter", "none")
    page.keyboard.up("Alt")
    expect(picture).not_to_have_css("filter", "none")
    page.keyboard.down("v")
    expect(page.get_by_label("Class", exact=True)).to_have_value("")
    page.keyboard.up("v")
    page.keyboard.down("Alt")
    page.keyboard.down("v")
    expect(picture).to_have_css("filter", "none")
    page.get_by_role("button", name="alpha").tap()
    expect(picture).not_to_have_css("filter", "none")
    page.keyboard.up("v")
    page.keyboard.up("Alt")
    for _ in range(3):
        visitors.check(page)
        assert page.locator(".item a, .text *").count() == 0
        page.keyboard.type("ETA")
        press_and_wait(page, "Enter")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    wait_for(lambda: page.wait_for_timeout(100) or site.count("review") == 4, "the last answer")
    assert sorted(row["label"] for row in site.export().values()) == ["alpha", "eta", "eta", "eta"]


def test_the_review_page_ships_little_javascript():
    assert sum(each.stat().st_size for each in (ROOT / "labels/static").rglob("*.js")) < 50_000
