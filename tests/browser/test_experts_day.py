import pytest
from playwright.sync_api import expect

from tests.browsers import press_and_wait, read
from tests.samples import separable, write_csv

pytestmark = pytest.mark.one_database

SLIP_ON_THE_NEXT_ITEM = """
new MutationObserver(() => document.querySelector("[data-label]").click())
  .observe(document.getElementById("task"), { childList: true })
"""


def right_key(page):
    read(page)
    return "2" if float(page.locator(".facts dd").first.inner_text()) > 0 else "1"


def test_a_tie_a_flag_and_a_check_in_one_queue(site, visitors):
    site.run("create_project", "p", "--classes", "ok,scam")
    rows = [*separable(60, flipped=1), {"id": "tied", "x": 4, "y": 0, "label": ""}]
    site.run("import_items", "p", write_csv(site.folder / "a.csv", rows), "--label-column", "label")
    votes = [
        {"item_id": "tied", "reviewer": f"voter-{n}", "label": ["ok", "scam"][n % 2]}
        for n in range(4)
    ]
    site.run("import_reviews", "p", write_csv(site.folder / "b.csv", votes))
    site.run("retrain", "p")
    site.serve("--only", "web")
    page = visitors.join("eve", "expert")

    # The tie: blind first, then the reviews, and a change of mind with a note.
    expect(page.locator(".facts dd").first).to_have_text("4")
    assert "voter-" not in page.content()
    read(page)
    page.keyboard.press("t")
    page.keyboard.type("2 reports settle it")
    page.keyboard.press("Escape")
    page.keyboard.press("g")
    page.reload()
    expect(page.get_by_label("Note")).to_have_value("2 reports settle it")
    read(page)

    # The tab is closed while the answer cannot be sent. The next visit takes it up.
    page.context.set_offline(True)
    page.keyboard.press("1")
    expect(page.get_by_text("Answers not saved yet: 1")).to_be_visible()
    context, address = page.context, page.url
    page.close()
    context.set_offline(False)
    (page := context.new_page()).goto(address)
    expect(page.get_by_text("You said “ok”")).to_be_visible()
    page.reload()
    expect(page.get_by_text("The reviews are tied.")).to_be_visible()
    expect(page.get_by_label("Note")).to_have_value("2 reports settle it")
    expect(page.locator(".reviews li")).to_have_count(4)
    visitors.check(page)
    assert site.count("review", "kind = 'expert'") == 0
    read(page)
    press_and_wait(page, "2")

    # The flag: the expert differs from the label, and confirms.
    page.keyboard.press(right_key(page))
    expect(page.get_by_text("flagged the label as suspicious")).to_be_visible()
    read(page)
    press_and_wait(page, "Enter")
    assert site.count("flag", "state = 'overturned'") == 1

    # A sampled label with which the expert agrees counts at once.
    page.evaluate(SLIP_ON_THE_NEXT_ITEM)
    press_and_wait(page, right_key(page))
    read(page)
    expect(page.locator("#today")).to_have_text("3")
    expect(page.locator(".second-look")).to_be_hidden()
    assert site.count("item", "is_gold") == 1

    page.get_by_role("link", name="Items").click()
    page.get_by_label("Search").fill("tied")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="tied").click()
    expect(page.get_by_text("as an expert, after seeing the reviews (blind: ok)")).to_be_visible()
    expect(page.get_by_text("Note: 2 reports settle it")).to_be_visible()
    visitors.check(page)
