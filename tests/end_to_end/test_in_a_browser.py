import pytest
from playwright.sync_api import expect

from tests.browsers import chromium
from tests.samples import separable, write_csv

PASSWORD = "a long enough phrase"
expect.set_options(timeout=60_000)


@pytest.fixture
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def join(site, browser):
    """A new member's page, after following their link. It must show no error in the console."""
    errors = []

    def join(name, role):
        page = browser.new_context().new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on(
            "console",
            lambda line: (
                line.type == "error" and "net::" not in line.text and errors.append(line.text)
            ),
        )
        page.goto(site.run("add_user", name, "--project", "p", "--role", role))
        for field in page.locator("input[type=password]").all():
            field.fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        return page

    yield join
    assert errors == []


def press_and_wait(page, key):
    expect(page.locator(".item")).to_be_visible()
    before = page.locator("#task").get_attribute("data-assignment")
    page.keyboard.press(key)
    expect(page.locator("#task")).not_to_have_attribute("data-assignment", before)


def right_key(page):
    return "2" if float(page.locator(".facts dd").first.inner_text()) > 0 else "1"


def test_from_an_upload_through_keyboard_reviews_to_a_settled_flag(site, join):
    site.run("create_project", "p", "--classes", "ok,scam", "--flow", "single")
    site.serve()
    lead = join("lea", "lead")
    rows = separable(60, flipped=3) + [row | {"label": ""} for row in separable(4, start=60)]
    lead.get_by_role("link", name="Upload a CSV or JSONL file").click()
    lead.get_by_label("A CSV or JSONL file").set_input_files(write_csv(site.folder / "a.csv", rows))
    lead.get_by_label("Label column").fill("label")
    lead.get_by_role("button", name="Import").click()
    expect(lead.get_by_text("Imported 64 items, 60 with a label.")).to_be_visible()

    reviewer = join("ann", "reviewer")
    reviewer.get_by_role("button", name="Sign out").click()
    reviewer.get_by_label("Username").fill("ann")
    reviewer.get_by_label("Password").fill(PASSWORD)
    reviewer.keyboard.press("Enter")
    for _ in range(4):
        press_and_wait(reviewer, right_key(reviewer))
    expect(reviewer.get_by_text("Nothing waits for you")).to_be_visible()
    assert [site.export()[f"i{n}"]["label"] for n in (60, 61, 62, 63)] == ["ok", "scam"] * 2

    lead.get_by_role("link", name="Overview").click()
    lead.get_by_role("button", name="Retrain now").click()
    expect(lead.get_by_text("in force", exact=True)).to_be_visible()

    expert = join("eve", "expert")
    press_and_wait(expert, right_key(expert))
    (settled,) = [row for row in site.export().values() if row["source"] == "expert"]
    assert settled["id"] in ("i0", "i1", "i2")
    assert settled["label"] != settled["given"]
    assert site.count("flag", "state = 'overturned'") == 1


def test_held_keys_lost_connections_and_many_classes(site, join):
    site.run("create_project", "p", "--classes", "ok,scam", "--flow", "single")
    rows = [{"id": n, "text": "<img src=x onerror=alert(1)> and words"} for n in range(9)]
    site.run("import_items", "p", write_csv(site.folder / "items.csv", rows))
    site.serve("--only", "web")
    page = join("ann", "reviewer")
    expect(page.locator(".text")).to_have_text("<img src=x onerror=alert(1)> and words")

    page.keyboard.down("1")
    expect(page.get_by_text("That makes 1")).to_be_visible()
    for _ in range(3):
        page.keyboard.down("1")
    page.keyboard.up("1")
    press_and_wait(page, "s")
    assert (site.count("review"), site.count("assignment", "state = 'skipped'")) == (1, 1)

    # The server stores the answer, and its reply is lost.
    page.route("**/review/", lambda route: (route.fetch(), route.abort()), times=1)
    page.keyboard.press("2")
    expect(page.get_by_text("Your answer is not saved yet")).to_be_visible()
    page.keyboard.press("1")
    expect(page.get_by_text("Saved “scam”. That makes 2")).to_be_visible()
    assert site.count("review") == 2

    for name in ["alpha", "beta", "gamma", "delta", "eta", "theta", "iota", "kappa"]:
        site.query(
            "INSERT INTO labels_labelclass (project_id, name, second_review, published) "
            f"VALUES (1, '{name}', 'gate', TRUE)"
        )
    page.reload()
    expect(page.get_by_label("Class", exact=True)).to_be_focused()
    page.keyboard.type("ETA")
    press_and_wait(page, "Enter")
    labels = sorted(row["label"] for row in site.export().values() if row["label"])
    assert labels == ["eta", "ok", "scam"]
