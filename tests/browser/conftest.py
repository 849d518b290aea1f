import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browsers import PASSWORD, chromium

expect.set_options(timeout=40_000)


class Visitors:
    """Browser pages that must show no console error, and ask no other host for anything."""

    def __init__(self, site, browser):
        self.site, self.browser, self.faults = site, browser, []

    def open(self, **options):
        context = self.browser.new_context(**options)
        context.on("weberror", lambda error: self.faults.append(error.error))
        context.on("console", self._read_console)
        context.on("request", self._read_request)
        return context.new_page()

    def join(self, name, role, **options):
        """A new member's page, after following the link that the command prints."""
        page = self.open(**options)
        self.set_password(page, self.site.run("add_user", name, "--project", "p", "--role", role))
        return page

    def set_password(self, page, link, name=None):
        policy = page.goto(link).headers["content-security-policy"]
        assert policy.startswith("default-src 'self'")
        assert "unsafe" not in policy
        self.check(page)
        if name:
            page.get_by_label("Username").fill(name)
        for field in page.locator("input[type=password]").all():
            field.fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()

    def check(self, page):
        """axe-core finds nothing serious, and nothing sticks out sideways."""
        found = Axe().run(page).response["violations"]
        assert [each for each in found if each["impact"] in ("serious", "critical")] == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url

    def _read_console(self, line):
        # The browser itself reports the connections that a test cuts, and a sign-in that it ends.
        if line.type == "error" and not any(each in line.text for each in ("net::", "of 403")):
            self.faults.append(line.text)

    def _read_request(self, request):
        if not request.url.startswith((f"{self.site.url}/", "data:")):
            self.faults.append(request.url)


@pytest.fixture
def visitors(site):
    with chromium() as browser:
        yield (visitors := Visitors(site, browser))
    assert visitors.faults == []
    assert "traceback" not in site.log.lower()
