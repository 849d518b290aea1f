"""What each release stored opens whole: as a home, and as a backup, on both databases."""

import json
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing
from datetime import datetime

import httpx
import pytest
from standardwebhooks import Webhook

from labels.training import Model, StaleModel
from tests.receivers import local_receiver
from tests.releases.reading import FIXTURES, LOOPBACK, replies_of
from tests.samples import write_zip
from tests.services import wait_for
from tests.shared import read_rows
from tests.sites import Site

RELEASES = ["cc8a164"]
DATABASES = ["sqlite", "postgresql"]
# Sentences are written anew for each reply, and these describe the running processes.
NOT_STORED = {"url", "gate", "jobs", "worker_is_running"}


@pytest.fixture(scope="module", params=RELEASES)
def release(request, tmp_path_factory):
    """A folder for each database."""
    folder = tmp_path_factory.mktemp(request.param)
    for name in DATABASES:
        shutil.unpack_archive(FIXTURES / f"{request.param}-{name}.tar.xz", folder / name)
    return folder


@pytest.fixture
def empty_site(request, tmp_path, database):
    environment = dict(LOOPBACK)
    if database == "postgresql":
        environment["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    with Site(tmp_path, environment) as site:
        yield site


def assert_holds(now, then, where):
    """A later version may add keys, and reword an item's history."""
    if isinstance(then, dict):
        for key in then.keys() - NOT_STORED - ({"text"} if "event" in then else set()):
            assert_holds(now[key], then[key], f"{where} {key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for at, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{where} {at}")
    elif isinstance(then, str) and re.match(r"\d{4}-.*T.*\+00:00$", then):
        # PostgreSQL leaves out the zeros at the end of a second's fraction.
        assert datetime.fromisoformat(now) == datetime.fromisoformat(then), where
    else:
        assert now == then, where


def rows_in(path):
    if path.suffix == ".csv":
        return read_rows(path)
    return list(map(json.loads, path.read_bytes().splitlines()))


def assert_opens_whole(site, kept):
    """Gives the release's facts. The site is left serving."""
    facts = json.loads((kept / "facts.json").read_text())
    site.serve("--only", "web", "--workers", 1)
    lea = site.client_with(facts["tokens"]["lea"])
    replies = replies_of(lea)
    for address, then in facts["replies"].items():
        if "/log/" in address:
            # The release's own exports and backup came after.
            del replies[address]["results"][len(then["results"]) :]
        if address.endswith("/webhooks/"):
            # The first release left out the events that wait while a webhook is paused.
            for now, before in zip(replies[address]["results"], then["results"], strict=True):
                assert now["waiting"] > before.pop("waiting")
        if address.endswith("/summary/"):
            # The first release counted an item twice if it was both flagged and sampled.
            twice = then.pop("for_experts") - replies[address]["for_experts"]
            assert twice == (address == "projects/p/summary/")
        assert_holds(replies[address], then, address)

    exports = list(kept.glob("*-*.*"))
    assert len(exports) == 12
    for then in exports:
        slug, what = then.stem.split("-")
        reply = lea.get(f"projects/{slug}/exports/{what}/?format={then.suffix[1:]}")
        (now := site.folder / then.name).write_bytes(reply.content)
        assert_holds(rows_in(now), rows_in(then), then.name)

    with httpx.Client(base_url=site.url, follow_redirects=True, trust_env=False) as browser:
        browser.get("/sign-in/")
        form = {"username": "lea", "password": facts["password"]}
        browser.post("/sign-in/", data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        assert "Be <strong>fair</strong>" in browser.get("/p/p/guidelines/").text
    return facts


def assert_work_goes_on(site, facts):
    lea, ann = (site.client_with(facts["tokens"][name]) for name in ("lea", "ann"))
    answered = ann.post(f"assignments/{facts['held']}/review/", json={"label": "ok"})
    assert answered.status_code == 201
    lea.patch("projects/p/items/i1/", json={"label": "ok"}).raise_for_status()
    every = facts["replies"]["projects/p/feed/?limit=1000"]["results"]
    missed = lea.get("projects/p/feed/", params={"cursor": facts["cursor"]}).json()["results"]
    last = missed[-1]["data"]
    assert (last["id"], last["previous_label"], last["label"]) == ("i1", "scam", "ok")
    assert 1 < len(missed) < len(every)
    return missed


@pytest.mark.parametrize("database", DATABASES)
def test_a_home_opens_whole_and_its_work_goes_on(request, release, database, empty_site):
    site, kept = empty_site, release / database
    shutil.copytree(kept / "home", site.home)
    if url := site.environment.get("DATABASE_URL"):
        load = ("--set=ON_ERROR_STOP=1", "--file", kept / "database.sql")
        request.getfixturevalue("postgres").run_client("psql", url, *load)
    facts = assert_opens_whole(site, kept)
    missed = assert_work_goes_on(site, facts)

    lea = site.client_with(facts["tokens"]["lea"])
    with local_receiver() as receiver:
        resumed = {"url": f"http://127.0.0.1:{receiver.server_port}/", "active": True}
        lea.patch(f"projects/p/webhooks/{facts['webhook']['id']}/", json=resumed)
        site.query("UPDATE labels_schedule SET nightly_due_at = '2027-01-01 00:00:00'")
        site.start("serve", "--only", "worker")
        site.start("serve", "--only", "beat")
        wait_for(lambda: site.count("run", "cause = 'nightly' AND state = 'done'"), "a nightly run")
        signed = Webhook(facts["webhook"]["secret"])

        def has_every_event():
            events = [signed.verify(body, headers) for body, headers, _ in receiver.requests]
            return all(each in events for each in missed)

        wait_for(has_every_event, "the events that waited")
    assert site.log.count("\n") == 1, site.log


@pytest.mark.parametrize(("made_on", "database"), [DATABASES, DATABASES[::-1]])
def test_a_backup_restores_whole_into_either_database(release, made_on, empty_site):
    """Both databases write the same format, so two of the four pairs try each half of each."""
    empty_site.run("restore", release / made_on / "backup.zip")
    assert_work_goes_on(empty_site, assert_opens_whole(empty_site, release / made_on))


POSTGRESQL_SCHEMA = """
    SELECT table_name::text, concat_ws(' ', column_name, udt_name, character_maximum_length,
        is_nullable, column_default, is_identity)
    FROM information_schema.columns WHERE starts_with(table_name, 'labels')
    UNION ALL SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = 'public'::regnamespace
    UNION ALL SELECT tablename, regexp_replace(indexdef, 'INDEX \\S+', 'INDEX') FROM pg_indexes
    WHERE schemaname = 'public'
    UNION ALL SELECT app, name FROM django_migrations
"""


def schema_of(path):
    with closing(sqlite3.connect(path)) as database:
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE '%search%'"
        columns = f"""SELECT t.name, c.name, c.type, c."notnull", c.dflt_value, c.pk
            FROM ({tables}) t, pragma_table_info(t.name) c"""
        keys = f"""SELECT t.name, k."from", k."table"
            FROM ({tables}) t, pragma_foreign_key_list(t.name) k"""
        indexes = "SELECT sql FROM sqlite_master WHERE type = 'index' AND tbl_name LIKE 'labels%'"
        return {row for sql in (columns, keys, indexes) for row in database.execute(sql)}


def test_new_upgraded_and_backed_up_databases_have_the_same_tables(release, tmp_path, postgres):
    with Site(tmp_path, {"DATABASE_URL": postgres.new_database()}) as site:
        site.run("backup", "backup.zip")
        from_the_models = set(site.query(POSTGRESQL_SCHEMA))
        site.environment["DATABASE_URL"] = postgres.new_database()
        # With an option, this runs each migration in turn.
        site.run("migrate", "--skip-checks")
        assert from_the_models == set(site.query(POSTGRESQL_SCHEMA))
        zipfile.ZipFile(tmp_path / "backup.zip").extract("database.sqlite3", tmp_path)
        shutil.copy(release / "sqlite/home/reviewflow.sqlite3", tmp_path / "upgraded.sqlite3")
        for name in ("upgraded", "new"):
            site.environment["DATABASE_URL"] = f"sqlite:///{tmp_path / name}.sqlite3"
            site.run("migrate")
        assert "No changes" in site.run("makemigrations", "--check", "--dry-run")
    new = schema_of(tmp_path / "new.sqlite3")
    assert new == schema_of(tmp_path / "upgraded.sqlite3")
    assert new == schema_of(tmp_path / "database.sqlite3")


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_database_from_before_the_first_release_or_a_later_one_is_refused(release, empty_site):
    site, path = empty_site, empty_site.folder / "database.sqlite3"
    shutil.copy(release / "sqlite/home/reviewflow.sqlite3", path)

    def refusal_after(statement):
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(statement)
        files = {"manifest.json": json.dumps({"format": 1}), path.name: path.read_bytes()}
        return site.attempt("restore", write_zip(site.folder / "b.zip", files)).stderr

    early = "DELETE FROM django_migrations WHERE name = '0012_lighter_imports'"
    assert "older than the first release" in refusal_after(early)
    later = "INSERT INTO django_migrations VALUES (999, 'labels', '9999_later', '2030-01-01')"
    assert "later version" in refusal_after(later)
    site.environment["DATABASE_URL"] = f"sqlite:///{path}"
    assert "older than the first release" in site.attempt("create_project", "q").stderr


def test_the_first_releases_model_is_refused_with_its_versions(tmp_path):
    shutil.unpack_archive(FIXTURES / "cc8a164-sqlite.tar.xz", tmp_path)
    # Only a model whose classes were all found gets as far as this reason.
    reason = r"no rows to check.*scikit-learn 1\.9\.1, skops 0\.16\.0, xgboost 3\.2\.0"
    with pytest.raises(StaleModel, match=reason):
        Model.from_bytes((tmp_path / "model.skops").read_bytes())


def test_an_upgrade_never_gives_out_an_assignments_id_again(release, tmp_path):
    with Site(tmp_path, {}) as site:
        shutil.copytree(release / "sqlite/home", site.home)
        # As a restore leaves it.
        site.query("UPDATE sqlite_sequence SET seq = 1000000 WHERE name = 'labels_assignment'")
        site.run("migrate", "--skip-checks")
        last_ids = site.query("SELECT seq FROM sqlite_sequence WHERE name = 'labels_assignment'")
    assert last_ids == [(1000000,)]
