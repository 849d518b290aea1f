"""Takes the docs' screenshots from a fresh demo: python -m docs.screenshots [FOLDER]"""

import re
import sys
import tempfile
from pathlib import Path

from tests.browsers import chromium
from tests.services import wait_for
from tests.sites import Site

SCAMS = "/p/demo-scam-accounts/"
# Who looks, where, what to wait for, and the picture's height.
PAGES = {
    "review": ("demo-reviewer", f"{SCAMS}review/", "#task .item", 520),
    "expert": ("demo-expert", f"{SCAMS}expert/", "#task .item", 610),
    "overview": ("demo-lead", SCAMS, ".tiles", 785),
    "run": ("demo-lead", f"{SCAMS}runs/1/", ".plot", 1095),
    "verify": ("demo-lead", "/p/demo-test-set/verify/", ".plot", 840),
}


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as home, Site(Path(home), {}) as site, chromium() as browser:
        site.serve(command="demo", ready=r"is at (\S+)/\n.*Ctrl-C stops it")
        wait_for(lambda: site.count("heartbeat"), "the worker")
        for name, (user, address, landmark, height) in PAGES.items():
            page = browser.new_context(viewport={"width": 1280, "height": height}).new_page()
            page.goto(f"{site.url}{address}")
            page.get_by_label("Username").fill(user)
            page.get_by_label("Password").fill(re.findall(rf"{user} +(\w+)", site.log)[0])
            page.keyboard.press("Enter")
            page.wait_for_selector(landmark, timeout=120_000)
            page.wait_for_selector("#jobs", state="hidden", timeout=120_000)
            page.wait_for_selector(landmark)
            if name == "expert":
                page.wait_for_timeout(500)  # A quicker key would be taken for a slip.
                page.keyboard.press("2")
                page.wait_for_selector(".second-look")
            page.screenshot(path=folder / f"{name}.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "images")
