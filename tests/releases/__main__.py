"""Makes a release's fixtures: a small home and its backup, on each database.

    python -m tests.releases COMMIT /path/to/that/release/bin/reviewflow

Beside them it keeps the release's own exports and API replies, and a model that it downloaded.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.receivers import local_receiver
from tests.releases.example import PASSWORD, fill
from tests.releases.reading import EXPORTS, FIXTURES, LOOPBACK, replies_of
from tests.services import postgres_server
from tests.sites import Site


def make(target, site, postgres):
    kept = site.folder / "kept"
    kept.mkdir()
    with local_receiver() as receiver:
        facts = fill(site, receiver)
    lea = site.client_with(facts["tokens"]["lea"])
    facts |= {"password": PASSWORD, "replies": replies_of(lea)}
    (kept / "facts.json").write_text(json.dumps(facts))

    run = lea.get("projects/p/").json()["run"]
    (kept / "model.skops").write_bytes(lea.get(f"projects/p/runs/{run}/model/").content)
    site.stop()
    for name, arguments in EXPORTS.items():
        site.run(*arguments, "-o", kept / name)
    site.run("backup", kept / "backup.zip")

    skipped = shutil.ignore_patterns("broker.*", "*.lock", "*-door", "*-room", "address")
    shutil.copytree(site.home, kept / "home", ignore=skipped)
    if url := site.environment.get("DATABASE_URL"):
        postgres.run_client("pg_dump", url, "--no-owner", "--file", kept / "database.sql")
    shutil.make_archive(target, "xztar", kept, owner="root", group="root")


def main(commit, command):
    with postgres_server() as postgres:
        databases = {"sqlite": {}, "postgresql": {"DATABASE_URL": postgres.new_database()}}
        for name, database in databases.items():
            with (
                tempfile.TemporaryDirectory() as folder,
                Site(Path(folder), database | LOOPBACK, command) as site,
            ):
                make(FIXTURES / f"{commit}-{name}", site, postgres)


main(*sys.argv[1:])
