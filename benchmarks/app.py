"""Times the commands, the API and the pages on generated texts.

python -m benchmarks.app [--items 100000] [--postgresql]
"""

import argparse
import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from tests.samples import write_csv
from tests.services import postgres_server, redis_server
from tests.sites import Site

CLIENTS = 8
REVIEWS_EACH = 150
PAGES = (
    *("", "data/", "item/?id=7", "team/", "classes/", "runs/", "settings/", "items/"),
    *("items/?q=w77", "items/?agreement=split", "items/?suspicion=0", "items/?reviewer=1"),
)


@contextmanager
def timed(name: str, count: int = 0) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds = time.perf_counter() - start
    print(
        f"{name:<34}{seconds:8.2f} s" + (f"{count / seconds:12,.0f} /s" if count else ""),
        flush=True,
    )


def write_files(folder: Path, count: int) -> None:
    rng = random.Random(0)
    words = [f"w{n}" for n in range(5000)]
    items, reviews = [], []
    for n in range(count):
        label = rng.choice(["ok", "scam"])
        telling = words[:200] if label == "ok" else words[200:400]
        text = " ".join(rng.choices(words, k=10) + rng.choices(telling, k=3))
        items.append({"id": n, "text": text})
        for reviewer in rng.sample(range(20), 2):
            answer = label if rng.random() < 0.8 else rng.choice(["ok", "scam"])
            reviews.append({"item_id": n, "reviewer": f"simulated-{reviewer}", "label": answer})
    write_csv(folder / "items.csv", items)
    write_csv(folder / "reviews.csv", reviews)
    write_csv(folder / "first.csv", reviews[::2])


def review(client: httpx.Client) -> None:
    for _ in range(REVIEWS_EACH):
        number = client.post("projects/p/next/").json()["assignment"]
        client.post(f"assignments/{number}/review/", json={"label": "ok"}).raise_for_status()


def time_pages(site: Site) -> None:
    site.run("add_admin", "lea")
    link = site.run("add_user", "lea", "--project", "p", "--role", "lead")
    with httpx.Client(base_url=site.url, follow_redirects=True, trust_env=False) as lead:
        form = lead.get(link).url
        password = dict.fromkeys(["new_password1", "new_password2"], "a long enough phrase")
        lead.post(
            form, data={**password, "csrfmiddlewaretoken": lead.cookies["csrftoken"]}, timeout=60
        )
        admin = [f"/admin/labels/{name}/" for name in ("item", "review", "decision", "flag")]
        for page in [*(f"/p/p/{each}" for each in PAGES), *admin, "/admin/labels/item/?q=w77"]:
            with timed(page):
                assert "sign-in" not in str(lead.get(page, timeout=60).raise_for_status().url)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    count = options.items
    with ExitStack() as stack:
        folder, environment = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        if options.postgresql:
            environment["DATABASE_URL"] = stack.enter_context(
                postgres_server(fsync=True)
            ).new_database()
            environment["REDIS_URL"] = stack.enter_context(redis_server()).url
        site = stack.enter_context(Site(folder, environment))
        write_files(folder, count)
        site.run("create_project", "p", "--classes", "ok,scam")
        with timed("a command that does nothing"):
            site.run("set_field", "p")
        with timed("import_items", count):
            site.run("import_items", "p", "items.csv")
        with timed("import_reviews, two an item", count):
            site.run("import_reviews", "p", "reviews.csv")
        with timed("retrain", count):
            site.run("retrain", "p")
        with timed("export_labels", count):
            site.run("export_labels", "p", "-o", "labels.csv")

        site.run(
            "import_items",
            "p",
            write_csv(folder / "more.csv", [{"id": f"m{n}", "text": "w1 w2"} for n in range(2000)]),
        )
        site.serve("--only", "web")
        clients = [site.client(f"r{n}", "reviewer") for n in range(CLIENTS)]
        with (
            ThreadPoolExecutor(CLIENTS) as pool,
            timed("next + review, 8 clients", CLIENTS * REVIEWS_EACH),
        ):
            list(pool.map(review, clients))
        time_pages(site)

        site.run("create_project", "q", "--classes", "ok,scam", "--flow", "adaptive")
        site.run("import_items", "q", "items.csv")
        site.run("import_reviews", "q", "first.csv")
        with timed("adaptive: retrain and plan a wave", count):
            site.run("retrain", "q")


if __name__ == "__main__":
    main()
