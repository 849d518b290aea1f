"""Real TLS to Redis, a real pooler, and what docker-compose.yml passes on."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import pytest
import trustme
import yaml
from django.core.management import call_command
from django.db import connection

from labels.actions.importing import indexing
from labels.actions.jobs.dispatch import run_job
from labels.db import search_index
from labels.models import Job
from tests.services import free_port, redis_server, wait_for
from tests.shared import ROOT, missing
from tests.sites import Site

CONNECT = (
    "from reviewflow.celery import app\napp.connection_for_write().ensure_connection(max_retries=0)"
)


def test_rediss_needs_a_trusted_certificate_for_that_host(tmp_path):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(trusted := tmp_path / "ca.pem")
    issued = authority.issue_cert("localhost").private_key_and_cert_chain_pem
    issued.write_to_path(own := tmp_path / "redis.pem")
    tls = ("--tls-port", port, "--tls-cert-file", own, "--tls-key-file", own)

    def refusal(url, **more):
        environment = os.environ | {"REDIS_URL": url} | more
        command = [sys.executable, "-c", CONNECT]
        return subprocess.run(command, env=environment, capture_output=True, text=True).stderr

    with redis_server(*map(str, tls), "--tls-auth-clients", "no"):
        assert "CERTIFICATE_VERIFY_FAILED" in refusal(f"rediss://localhost:{port}/0")
        assert refusal(f"rediss://localhost:{port}/0", SSL_CERT_FILE=str(trusted)) == ""
        assert "mismatch" in refusal(f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={trusted}")


def test_commands_start_together_behind_pgbouncer_in_transaction_mode(tmp_path, postgres):
    if not (program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")):
        missing("pgbouncer")
    direct, port = postgres.new_database(), free_port()
    pooled = direct.replace(str(postgres.port), str(port), 1)
    with tempfile.TemporaryDirectory() as folder, Site(tmp_path, {"DATABASE_URL": pooled}) as site:
        Path(folder).chmod(0o755)
        (settings := Path(folder, "pgbouncer.ini")).write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=postgres\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            # In turns, so that a client's next statement meets another server connection.
            "pool_mode = transaction\nserver_round_robin = 1\n"
        )
        owner = "postgres" if os.geteuid() == 0 else None
        pooler = subprocess.Popen([program, "--quiet", settings], user=owner)
        try:
            wait_for(lambda: not site.attempt("showmigrations", "labels").returncode, "the pooler")
            starts = [site.start("add_admin", f"root{n}") for n in range(3)]
            wait_for(lambda: None not in [each.poll() for each in starts], "the commands")
            assert [each.returncode for each in starts] == [0, 0, 0]
            with psycopg.connect(direct) as database:
                locks = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"
                assert database.execute(locks).fetchone() == (0,)
        finally:
            pooler.kill()
            pooler.wait()


def test_a_search_index_that_could_not_be_made_at_first_comes_with_the_next_start(
    team, monkeypatch
):
    monkeypatch.setattr(indexing, "FEWEST_TO_INDEX", 1)
    with connection.cursor() as cursor:
        cursor.execute(f"DROP TABLE {search_index.TABLE}")
    team.add_items(3)
    run_job(team.pk, Job.Kind.INDEX)
    assert team.project.indexed_through == 0
    call_command("migrate", verbosity=0, skip_checks=True)
    run_job(team.pk, Job.Kind.INDEX)
    assert len(search_index.candidates(["about"], 10)) == 3


@pytest.mark.one_database
def test_sqlite_syncs_each_commit_and_as_fully_as_macos_needs(site):
    names = ("synchronous", "fullfsync", "checkpoint_fullfsync")
    code = f"print([connection.cursor().execute('PRAGMA ' + each).fetchone() for each in {names}])"
    site.environment.pop("DATABASE_URL", None)
    assert site.run("shell", "-v0", "-c", code) == "[(2,), (1,), (1,)]"


def test_compose_passes_on_every_documented_setting():
    table = (ROOT / "docs/running.md").read_text().partition("## Settings")[2].partition("##")[0]
    documented = set(re.findall(r"`((?:REVIEWFLOW|DATABASE|REDIS)_\w+)`", table))
    passed = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["x-app"]["environment"]
    assert len(documented) > 12
    for name in documented - {"REVIEWFLOW_HOME"}:
        assert passed[name].startswith(f"${{{name}:")
