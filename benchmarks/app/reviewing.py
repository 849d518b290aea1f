"""Taking and answering items: in each flow, on the page, as a veteran and in a crowd."""

import threading
import time
from functools import partial

import httpx

from benchmarks.app.inputs import Texts
from benchmarks.app.load import PROJECT, Client, next_and_submit, under_load
from benchmarks.app.measuring import Figures, inside, tokens_for
from tests.samples import write_csv
from tests.sites import Site

# With no imported labels, verify has no panel here. The varied project has one.
FLOWS = ("two_then_tiebreak", "single", "verify", "gated", "adaptive")
MOST_CYCLES = 1500


def time_flows(site: Site, count: int, texts: Texts, figures: Figures) -> None:
    names = [f"r{n}" for n in range(8)]
    people = [Client(site.url, each) for each in tokens_for(site, "p", "reviewer", names)]
    cycles = min(count // 7, MOST_CYCLES)
    for flow in FLOWS:
        if count // 10 < 2 * len(FLOWS) * cycles:
            _add_scored_items(site, flow, texts, cycles * 5 // 4 + len(people))
        site.query(f"UPDATE labels_project SET flow = {flow!r}")
        under_load(people, next_and_submit, lambda done: done < cycles // 10 + 1)
        load = under_load(people, next_and_submit, lambda done: done < cycles)
        figures.add(f"next + submit, {flow}", load.rate, "a second")
    site.query(f"UPDATE labels_project SET flow = {FLOWS[0]!r}")


def _add_scored_items(site: Site, prefix: str, texts: Texts, count: int) -> None:
    """A small project has too few open items for a steady rate."""
    rows = [{"id": f"{prefix}{n}", "text": texts.item()[0]} for n in range(count)]
    site.run("import_items", "p", write_csv(site.folder / "more.csv", rows))
    inside(site, "from labels.actions.jobs.dispatch import *; run_job(1, 'score')")


def time_review_page(browser: httpx.Client, figures: Figures) -> None:
    """The request that follows a key. benchmarks.review_page times the key itself."""
    held: list[int] = []

    def answer(label: str | None) -> None:
        body = {
            "answers": [{"assignment": each, "label": label} for each in held[:1]],
            "have": held,
        }
        reply = browser.post("/p/p/review/", json=body).raise_for_status().json()
        held[:] = [task["assignment"] for task in reply["tasks"]]
        assert held

    figures.time("page /p/p/review/, an answer", partial(answer, "ok"))
    figures.time("page /p/p/review/, a skip", partial(answer, None))


def time_crowd(site: Site, lead: Client, texts: Texts, figures: Figures) -> None:
    """200 reviewers who think for a second: alone, and then beside an import and a retraining."""
    names = [f"c{n}" for n in range(200)]
    people = [Client(site.url, each) for each in tokens_for(site, "p", "reviewer", names)]
    under_load(people[:8], next_and_submit, lambda done: done < 50)
    ends = time.monotonic() + 20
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
    started = time.monotonic()
    busy = under_load(people, next_and_submit, lambda _: not has_ended.is_set(), think=1)
    figures.add("200 reviewers, the import and the run", time.monotonic() - started, "s")
    for name, load in (("idle", idle), ("during an import and a run", busy)):
        figures.add(f"200 reviewers, {name}", load.rate, "a second")
        figures.add(f"200 reviewers, {name}, p99", 1000 * load.p99, "ms")


def time_veteran(site: Site, count: int, figures: Figures) -> None:
    """One reviewer has answered nine tenths of the open items, and another none."""
    site.run("create_project", "v", "--classes", "ok,scam")
    site.query("UPDATE labels_schedule SET enabled = FALSE")
    site.run("import_items", "v", "items.csv")
    answers = "".join(f"t{n},ok\n" for n in range(count) if n % 10)
    (site.folder / "seen.csv").write_text(f"id,old\n{answers}")
    site.run("import_reviews", "v", "seen.csv")
    site.query("DELETE FROM labels_job WHERE project_id > 1")
    tokens = tokens_for(site, "v", "reviewer", ["old", "new"])
    # A search goes over the last five seconds' items again, in case one of them committed late.
    time.sleep(5)
    for name, token in zip(("has seen most open items", "is new"), tokens, strict=True):
        load = under_load(
            [Client(site.url, token)], partial(next_and_submit, slug="v"), lambda done: done < 200
        )
        figures.add(f"next + submit by one who {name}, mean", 1000 / load.rate, "ms")
        figures.add(f"next + submit by one who {name}, median", 1000 * load.median, "ms")
        figures.add(f"next + submit by one who {name}, slowest", 1000 * load.slowest, "ms")
