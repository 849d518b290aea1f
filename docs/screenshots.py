"""Takes the docs' screenshots from a fresh demo: python -m docs.screenshots [FOLDER]"""

import re
import sys
import tempfile
from pathlib import Path

from tests.browsers import chromium
from tests.services import wait_for
from tests.sites import Site

PAGES = {
    "review": ("demo-reviewer", "/p/demo-scam-accounts/review/", ".item"),
    "overview": ("demo-lead", "/p/demo-scam-accounts/", ".tiles"),
}


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as home, Site(Path(home), {}) as site, chromium() as browser:
        site.serve(command="demo", ready=r"is at (\S+)/\n.*Ctrl-C stops it")
        wait_for(lambda: site.count("heartbeat"), "the worker")
        for name, (user, address, landmark) in PAGES.items():
            page = browser.new_context(viewport={"width": 1200, "height": 560}).new_page()
            page.goto(f"{site.url}{address}")
            page.get_by_label("Username").fill(user)
            page.get_by_label("Password").fill(re.findall(rf"{user} +(\w+)", site.log)[0])
            page.keyboard.press("Enter")
            page.wait_for_selector(landmark)
            page.screenshot(path=folder / f"{name}.png", full_page=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "images")
