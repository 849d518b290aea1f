import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.shared import missing

PASSWORD = "a long enough phrase"
# The first is Chromium without its windows, and needs a quarter of the CPU time.
PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        missing("Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


def press_and_wait(page, *keys):
    """Press the keys on the review page, and wait for another item or for none."""
    expect(page.locator("#task .item")).to_be_visible()
    before = page.locator("#task").get_attribute("data-assignment")
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#task")).not_to_have_attribute("data-assignment", before)
    return int(before)


def read(page):
    """An expert's page takes a key that comes at once for a slip."""
    expect(page.locator("#task .item")).to_be_visible()
    page.wait_for_timeout(450)
