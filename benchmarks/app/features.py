"""One project of a given size, through the commands, the API, the pages and the admin."""

from benchmarks.app.changing import time_changes, time_rewrites
from benchmarks.app.commands import MOST_FOR_ALL, time_files, time_upkeep
from benchmarks.app.inputs import Texts, write_project
from benchmarks.app.load import Client
from benchmarks.app.measuring import Figures, background, signed_in, tokens_for
from benchmarks.app.reading import time_api, time_pages
from benchmarks.app.reviewing import time_crowd, time_flows, time_review_page, time_veteran
from tests.sites import Site

CROWDED_ITEMS = 100_000


def time_project(site: Site, count: int, seed: int, figures: Figures) -> None:
    texts = Texts(seed)
    write_project(site.folder, texts, count)
    site.run("create_project", "p", "--classes", "ok,scam")
    site.query("UPDATE labels_schedule SET enabled = FALSE")
    time_files(site, count, figures)

    server = site.serve("--only", "web")
    lead = Client(site.url, *tokens_for(site, "p", "lead", ["lea"]))
    with signed_in(site, "lea") as browser:
        time_api(lead, texts, figures)
        time_pages(browser, texts, figures)
        # The run's page has asked for it, and it would run beside all that follows.
        site.query("DELETE FROM labels_job WHERE kind = 'compare'")
        time_flows(site, count, texts, figures)
        time_review_page(browser, figures)
        if count == CROWDED_ITEMS:
            time_veteran(site, count, figures)
        time_changes(site, lead, browser, texts, figures)
    if count <= MOST_FOR_ALL:
        with background(site):
            if count == CROWDED_ITEMS:
                time_crowd(site, lead, texts, figures)
            time_rewrites(site, lead, figures)
    server.terminate()
    server.wait()
    if count <= MOST_FOR_ALL:
        time_upkeep(site, count, figures)
