import csv

import pytest
from playwright.sync_api import expect

from tests.browsers import press_and_wait
from tests.samples import separable, write_csv
from tests.services import wait_for

pytestmark = pytest.mark.one_database


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def start_project(site, visitors, rows, flow, **boxes):
    """Through the five steps, up to the page that invites people."""
    site.serve()
    page = visitors.open()
    visitors.set_password(page, site.run("add_admin", "lea").split()[-1])
    page.goto(site.url)
    click(page, "New project", "link")
    visitors.check(page)
    page.get_by_label("Name").fill("P")
    page.get_by_label("Items").set_input_files(write_csv(site.folder / "items.csv", rows))
    click(page, "Continue")
    expect(page.get_by_role("cell", name="i3", exact=True)).to_be_visible()
    for label, text in boxes.items():
        page.get_by_label(label).fill(text)
    visitors.check(page)
    click(page, "Import")
    expect(page.get_by_text("What reviewers see of the first item")).to_be_visible()
    visitors.check(page)
    click(page, "Continue")
    page.get_by_label(flow).first.check()
    visitors.check(page)
    click(page, "Continue")
    return page


def invite(visitors, lead, name):
    click(lead, "Make links")
    visitors.check(lead)
    page = visitors.open()
    visitors.set_password(page, lead.get_by_label("Invitation link 1").input_value(), name)
    return page


def test_from_a_file_to_a_model_without_the_admin_or_a_terminal(site, visitors):
    rows = separable(400, flipped=6) + [row | {"label": ""} for row in separable(3, start=400)]
    page = start_project(site, visitors, rows, "Single review", Classes="ok, scam, spam")
    reviewer = invite(visitors, page, "ann")
    click(page, "Go to the overview", "link")
    click(page, "Guidelines", "link")
    page.get_by_label("Guidelines").fill("# Rule\nA high **x** is a scam.")
    click(page, "Save as a new version")
    for _ in range(3):
        press_and_wait(reviewer, "3")
    expect(reviewer.locator("#guidelines strong")).to_have_text("x")
    wait_for(lambda: site.count("review") == 3, "the last answer")

    click(page, "Classes", "link")
    click(page, "Rename or merge spam", "link")
    visitors.check(page)
    page.get_by_label("Merge into").select_option("scam")
    page.get_by_label("I know that this cannot be undone").check()
    click(page, "Merge")
    expect(page.get_by_text("spam is merged into scam.")).to_be_visible()

    click(page, "Settings", "link")
    page.get_by_label("Two, then a tie-break").check()
    expect(page.get_by_text("Those with one review get a second").first).to_be_visible()
    click(page, "Save the flow")
    click(page, "Runs", "link")
    click(page, "Retrain now")
    expect(page.locator("#jobs")).to_be_hidden()
    page.get_by_role("row").filter(has_text="in force").get_by_role("link").click()
    expect(page.get_by_role("row", name="With pruning")).to_be_visible()
    with page.expect_download() as download:
        click(page, "Download the model", "link")
    download.value.save_as(site.folder / "model.skops")
    write_csv(site.folder / "new.csv", [{"id": "a", "x": 5, "y": 0}, {"id": "b", "x": -5, "y": 0}])
    site.run("predict", "model.skops", "new.csv", "-o", "out.csv")
    assert [row["predicted"] for row in csv.DictReader((site.folder / "out.csv").open())] == [
        "scam",
        "ok",
    ]
    pages = [page.url]

    click(page, "Items", "link")
    page.get_by_label("Source").select_option("review")
    click(page, "Filter")
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Send to experts")
    expect(page.get_by_text("Sent 3 items to the experts.")).to_be_visible()

    pages += [each.evaluate("link => link.href") for each in page.locator(".tabs a").all()]
    pages += [f"{site.url}/p/p/team/2/", f"{site.url}/p/p/item/?id=i0", f"{site.url}/projects/"]
    pages.append(f"{site.url}/p/p/closing/")
    for scheme, width in [("light", 1280), ("dark", 375)]:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 700})
        for address in pages:
            page.goto(address)
            visitors.check(page)
    click(page, "Password", "link")
    expect(page.get_by_role("heading", name="Change your password")).to_be_visible()


def test_cleaning_a_test_set(site, visitors):
    rows = separable(60, flipped=2)
    for row in rows:
        row |= {"p_ok": 0.05, "p_scam": 0.95} if row["x"] > 0 else {"p_ok": 0.95, "p_scam": 0.05}
    page = start_project(
        site, visitors, rows, "Verify a labeled set", **{"Probabilities prefix": "p_"}
    )
    panelist = invite(visitors, page, "ann")
    page.goto(f"{site.url}/p/p/verify/")
    page.get_by_label("Panel size").fill("1")
    click(page, "Save")
    expect(page.get_by_text("Checking all of them would cost 2 reviews")).to_be_visible()

    is_scam = float(panelist.locator(".facts dd").first.inner_text()) > 0
    visitors.check(panelist)
    panelist.get_by_role("button", name="scam" if is_scam else "ok", exact=True).click()
    press_and_wait(panelist, "n")
    panelist.close(run_before_unload=True)

    predictions = [
        {"id": row["id"], "parrot": row["label"], "sound": "scam" if row["x"] > 0 else "ok"}
        for row in rows
    ]
    page.get_by_label("Predictions").set_input_files(write_csv(site.folder / "p.csv", predictions))
    click(page, "Upload")
    click(page, "Import")
    expect(page.get_by_role("row", name="sound")).to_contain_text("up from 2nd")
    expect(page.get_by_text("2 errors in 60 labels")).to_be_visible()
    visitors.check(page)
    with page.expect_download() as download:
        click(page, "Corrected set, CSV", "link")
    corrected = {row["id"]: row["label"] for row in csv.DictReader(download.value.path().open())}
    assert len(corrected) == 59
    assert all(corrected.get(row["id"], row["sound"]) == row["sound"] for row in predictions)
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Remove parrot")
    expect(page.get_by_text("The model parrot is removed.")).to_be_visible()
    expect(page.get_by_role("row", name="parrot")).to_be_hidden()
