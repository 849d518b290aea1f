"""What a lead reads: the API's lists, the pages and the admin."""

from functools import partial

import httpx

from benchmarks.app.inputs import RARE_WORD, Texts
from benchmarks.app.load import PROJECT, Client
from benchmarks.app.measuring import Figures

PAGES = (
    *("", "items/", "item/?id=t7", "team/", "team/1/", "classes/", "classes/1/", "guidelines/"),
    *("runs/", "runs/1/", "verify/", "data/", "api/", "settings/", "log/", "items/?state=expert"),
    *("items/?agreement=split", "items/?suspicion=0", "items/?reviewer=1", "items/?gold=on"),
    *("items/?source=expert", "items/?label=2&page=10", "items/?agreement=split&count=all"),
    *("items/?suspicion=0&reviewer=1&label=2", "jobs/"),
)
_LISTS = ("item", "review", "decision", "flag", "run", "project")
ADMIN = (
    *("", *(f"labels/{name}/" for name in _LISTS), "labels/review/?q=t7"),
    *("labels/item/?state__exact=expert", "labels/review/?kind__exact=expert"),
    *(f"labels/{name}/" for name in ("user", "member", "schedule", "import", "token")),
    *(f"labels/{name}/1/change/" for name in _LISTS),
)
READS = (
    *("summary/", "items/", "items/t7/", "labels/?state=open", "labels/?flagged=true", "reviews/"),
    *("reviews/?reviewer=simulated-3", "reviews/?kind=expert"),
    *("flags/", "members/", "runs/", "verification/"),
    *("feed/?limit=1000", "log/", "classes/", "fields/", "schedule/", "runs/1/model/"),
    *(f"items/?q={RARE_WORD}", "labels/?cursor=900&limit=1000"),
)


def time_api(lead: Client, texts: Texts, figures: Figures) -> None:
    for address in READS:
        figures.time(f"API {address}", partial(lead.send, "GET", PROJECT + address))
    rows = [{"text": texts.item()[0]} for _ in range(100)]
    figures.time("API score/, 100 rows", partial(lead.send, "POST", f"{PROJECT}score/", rows))


def time_pages(browser: httpx.Client, texts: Texts, figures: Figures) -> None:
    def show(address: str) -> None:
        browser.get(address).raise_for_status()

    for address in ["/projects/", *(f"/p/p/{each}" for each in PAGES)]:
        figures.time(f"page {address}", partial(show, address))
    for address in ADMIN:
        figures.time(f"page /admin/{address}", partial(show, f"/admin/{address}"))
    searches = {"rare": RARE_WORD, "middling": texts.words[1100], "common": texts.words[3]}
    searches["rare and short"] = "7q"
    for kind, word in searches.items():
        for address in ("/p/p/items/", "/admin/labels/item/"):
            figures.time(f"page {address}, a {kind} word", partial(show, f"{address}?q={word}"))
