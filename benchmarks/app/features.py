"""One project of a given size, through the commands, the API, the pages and the admin."""

import threading
import time
from functools import partial

import httpx

from benchmarks.app.inputs import RARE_WORD, Texts, write_project
from benchmarks.app.load import Client, next_and_submit, under_load
from benchmarks.app.measuring import Figures, tokens_for
from tests.services import wait_for
from tests.sites import Site

PROJECT = "/api/v1/projects/p/"
FLOWS = ("two_then_tiebreak", "single", "verify", "gated", "adaptive")
PAGES = (
    *("", "items/", "item/?id=t7", "team/", "team/1/", "classes/", "guidelines/", "runs/"),
    *("runs/1/", "verify/", "data/", "api/", "settings/", "log/", "items/?state=expert"),
    *("items/?agreement=split", "items/?suspicion=0", "items/?reviewer=1", "items/?gold=on"),
)
ADMIN = (
    "",
    *(f"labels/{name}/" for name in ("item", "review", "decision", "flag", "run", "project")),
)
READS = (
    *("summary/", "items/", "items/t7/", "labels/?state=open", "reviews/", "flags/", "members/"),
    *("runs/", "feed/?limit=1000"),
)
# With more items, the other formats and the backup would add ten minutes, and show nothing new.
MOST_FOR_ALL = 100_000


def time_project(site: Site, count: int, seed: int, figures: Figures, *, crowd: bool) -> None:
    texts = Texts(seed)
    write_project(site.folder, texts, count)
    site.run("create_project", "p", "--classes", "ok,scam")
    site.query("UPDATE labels_schedule SET enabled = FALSE")
    _commands(site, count, figures)

    server = site.serve("--only", "web")
    lead = Client(site.url, *tokens_for(site, "p", "lead", ["lea"]))
    reviewers = [
        Client(site.url, each)
        for each in tokens_for(site, "p", "reviewer", [f"r{n}" for n in range(8)])
    ]
    for address in READS:
        figures.time(f"API {address}", partial(lead.send, "GET", PROJECT + address))
    rows = [{"text": texts.item()[0]} for _ in range(100)]
    figures.time("API score/, 100 rows", partial(lead.send, "POST", f"{PROJECT}score/", rows))
    _pages(site, figures, rare=RARE_WORD, middling=texts.words[1100], common=texts.words[3])
    # Each flow gets a share of the open items.
    cycles = min(count // 70, 1000)
    for flow in FLOWS:
        site.query(f"UPDATE labels_project SET flow = {flow!r}")
        under_load(reviewers, next_and_submit, lambda done: done < cycles // 10 + 1)
        load = under_load(reviewers, next_and_submit, lambda done: done < cycles)
        figures.add(f"next + submit, {flow}", load.rate, "a second")
    site.query(f"UPDATE labels_project SET flow = {FLOWS[0]!r}")
    if crowd:
        _crowd(site, lead, texts, figures)
        _veteran(site, count, figures)
    server.terminate()
    server.wait()
    if count <= MOST_FOR_ALL:
        figures.command("backup", site, "backup", "all.zip")


def _commands(site: Site, count: int, figures: Figures) -> None:
    figures.command("import_items", site, "import_items", "p", "items.csv", memory=True)
    figures.command("import_reviews", site, "import_reviews", "p", "reviews.csv", memory=True)
    figures.command("retrain", site, "retrain", "p", memory=True)
    indexing = "from labels.actions.jobs import *; run_job(1, 'index')"
    figures.command("the search index", site, "shell", "--command", indexing)
    figures.command("export_reviews, CSV", site, "export_reviews", "p", "-o", "r.csv", memory=True)
    for ending in ("jsonl", "csv", "parquet", "xlsx")[: 4 if count <= MOST_FOR_ALL else 1]:
        name = f"labels.{ending}"
        figures.command(
            f"export_labels, {ending}", site, "export_labels", "p", "-o", name, memory=True
        )
        if count <= MOST_FOR_ALL:
            figures.command(
                f"import_items --dry-run, {ending}", site, "import_items", "p", name, "--dry-run"
            )


def _pages(site: Site, figures: Figures, **searches: str) -> None:
    link = site.run("reset_password", "lea")
    with httpx.Client(
        base_url=site.url, follow_redirects=True, trust_env=False, timeout=600
    ) as lead:
        form = lead.get(link).url
        password = dict.fromkeys(["new_password1", "new_password2"], "a long enough phrase")
        lead.post(form, data={**password, "csrfmiddlewaretoken": lead.cookies["csrftoken"]})

        def show(address: str) -> None:
            assert "sign-in" not in str(lead.get(address).raise_for_status().url)

        for address in [*(f"/p/p/{each}" for each in PAGES), *(f"/admin/{each}" for each in ADMIN)]:
            figures.time(f"page {address}", partial(show, address))
        for kind, word in searches.items():
            for address in ("/p/p/items/", "/admin/labels/item/"):
                figures.time(f"page {address}, a {kind} word", partial(show, f"{address}?q={word}"))
        figures.time(
            "page /admin/labels/review/, an id", partial(show, "/admin/labels/review/?q=t7")
        )
    site.query("DELETE FROM labels_job WHERE kind = 'compare'")


def _crowd(site: Site, lead: Client, texts: Texts, figures: Figures) -> None:
    """200 reviewers who think for a second: alone, and then beside an import and a retraining."""
    people = [
        Client(site.url, each)
        for each in tokens_for(site, "p", "reviewer", [f"c{n}" for n in range(200)])
    ]
    background = [site.start("serve", "--only", part) for part in ("worker", "beat")]
    wait_for(lambda: site.count("heartbeat"), "the worker")
    ends = time.monotonic() + 15
    idle = under_load(people, next_and_submit, lambda _: time.monotonic() < ends, think=1)

    rows = [{"id": f"more{n}", "text": texts.item()[0]} for n in range(100_000)]
    lead.close()
    jobs = [lead.call("POST", f"{PROJECT}items/", rows), lead.call("POST", f"{PROJECT}runs/")]
    has_ended = threading.Event()

    def watch() -> None:
        for job in jobs:
            while not lead.call("GET", job["url"])["finished"]:
                time.sleep(1)
        has_ended.set()

    threading.Thread(target=watch, daemon=True).start()
    busy = under_load(people, next_and_submit, lambda _: not has_ended.is_set(), think=1)
    for name, load in (("idle", idle), ("during an import and a run", busy)):
        figures.add(f"200 reviewers, {name}", load.rate, "a second")
        figures.add(f"200 reviewers, {name}, p99", 1000 * load.p99, "ms")
    for process in background:
        process.terminate()
        process.wait()


def _veteran(site: Site, count: int, figures: Figures) -> None:
    """One reviewer has answered nine tenths of the open items, and another none."""
    site.run("create_project", "v", "--classes", "ok,scam")
    site.run("import_items", "v", "items.csv")
    answers = "".join(f"t{n},ok\n" for n in range(count) if n % 10)
    (site.folder / "seen.csv").write_text(f"id,old\n{answers}")
    site.run("import_reviews", "v", "seen.csv")
    tokens = tokens_for(site, "v", "reviewer", ["old", "new"])
    for name, token in zip(("has seen most open items", "is new"), tokens, strict=True):
        client = Client(site.url, token)
        load = under_load([client], partial(next_and_submit, slug="v"), lambda done: done < 200)
        figures.add(f"next + submit by one who {name}, mean", 1000 / load.rate, "ms")
        figures.add(f"next + submit by one who {name}, median", 1000 * load.median, "ms")
