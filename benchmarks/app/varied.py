"""A project unlike the plain one: twelve classes, five fields, and long texts in four scripts."""

import gzip
import random
from functools import partial

import numpy as np

from benchmarks.app.load import PROJECT, Client, next_and_submit, under_load
from benchmarks.app.measuring import Figures, inside, tokens_for
from tests.samples import picture, write_csv, write_zip
from tests.sites import Site

CLASSES = [f"topic {n}" for n in range(12)]
SCRIPTS = (
    "abcdefghijklmnoöprsßtuü",
    "абвгдежзиклмнопрстуфх",
    "αβγδεζηθικλμνξοπρτυ",
    "的一是不了人我在有他这中大来上国",
)
RARE_WORDS = "Überweisung МОСКВА"


def tickets(count: int, seed: int) -> list[dict[str, object]]:
    """A tenth of the labels are random, and the last fifth of the items have none."""
    rng, rows = random.Random(seed), []
    vocabularies = [
        ["".join(rng.choices(letters, k=rng.randint(2, 8))) for _ in range(3000)]
        for letters in SCRIPTS
    ]
    for n in range(count):
        (topic,), own = rng.choices(range(12), range(12, 0, -1)), rng.choice(vocabularies)
        words = [
            own[30 * topic + rng.randrange(30) if rng.random() < 0.2 else rng.randrange(3000)]
            for _ in range(3 + int(rng.lognormvariate(3.5, 0.9)))
        ]
        label = CLASSES[topic] if rng.random() < 0.9 else rng.choice(CLASSES)
        rows.append(
            {
                "id": f"t{n}",
                "subject": " ".join(words[:4]),
                "body": " ".join(words + [RARE_WORDS] * (n == 7)),
                "country": rng.choice(["DE", "RU", "GR", "CN", ""]),
                "amount": round(rng.lognormvariate(3 + topic / 10, 1), 2) if n % 9 else "NA",
                "plan": rng.choice(["free", "pro", "team"]),
                "label": label if n < 0.8 * count else "",
            }
        )
    return rows


def time_varied(site: Site, count: int, seed: int, figures: Figures) -> None:
    plain = write_csv(site.folder / "items.csv", tickets(count, seed))
    site.run("create_project", "p", "--flow", "verify")
    site.query("UPDATE labels_schedule SET enabled = FALSE")
    labeled = ("--label-column", "label")
    figures.command("import_items", site, "import_items", "p", plain, *labeled, memory=True)
    figures.command("the same file again", site, "import_items", "p", plain, *labeled)
    figures.command("retrain", site, "retrain", "p", memory=True)
    indexing = "from labels.actions.jobs.dispatch import *; run_job(1, 'index')"
    figures.command("the search index", site, "shell", "--command", indexing)
    _time_people(site, figures)

    (site.folder / "items.csv.gz").write_bytes(gzip.compress(plain.read_bytes(), 1))
    for ending in ("jsonl", "parquet", "xlsx"):
        figures.command(
            f"export_labels, {ending}", site, "export_labels", "p", "-o", f"items.{ending}"
        )
    for at, ending in enumerate(("jsonl", "parquet", "xlsx", "csv.gz")):
        site.run("create_project", f"copy{at}")
        figures.command(
            f"import_items, {ending}",
            site,
            "import_items",
            f"copy{at}",
            f"items.{ending}",
            *labeled,
        )
    np.save(site.folder / "e.npy", np.random.default_rng(seed).random((count, 64), np.float32))
    figures.command(
        "import_items, 64 embeddings", site, "import_items", "copy0", "e.npy", "--table", plain
    )
    images = {f"{CLASSES[n % 2]}/{n}.png": picture(n, side=64) for n in range(count // 10)}
    site.run("create_project", "images")
    packed = write_zip(site.folder / "images.zip", images)
    figures.command("import_items, a tenth as many images", site, "import_items", "images", packed)
    figures.command("retrain on those", site, "retrain", "images")


def _time_people(site: Site, figures: Figures) -> None:
    """The panel's votes, and then the adaptive flow."""
    names = [f"r{n}" for n in range(8)]
    tokens = tokens_for(site, "p", "reviewer", names)
    server = site.serve("--only", "web")
    people = [Client(site.url, each) for each in tokens]
    lead = Client(site.url, *tokens_for(site, "p", "lead", ["lea"]))
    for name, words in (("rare", "%C3%BCberweisung+%D0%BC%D0%BE%D1%81%D0%BA"), ("short", "qz")):
        figures.time(
            f"API a {name} search", partial(lead.send, "GET", f"{PROJECT}items/?q={words}")
        )
    figures.time("API verification/", partial(lead.send, "GET", f"{PROJECT}verification/"))
    for name in ("a panel's vote", "adaptive"):
        under_load(people, next_and_submit, lambda done: done < 16)
        load = under_load(people, next_and_submit, lambda done: done < 300)
        figures.add(f"next + submit, {name}", load.rate, "a second")
        site.query("UPDATE labels_project SET flow = 'adaptive'")
        inside(site, "from labels.actions.jobs.dispatch import *; request_job_now(1, 'resettle')")
    server.terminate()
    server.wait()
