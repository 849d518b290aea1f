"""Throwaway PostgreSQL and Redis servers on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psycopg
import redis

from tests.shared import missing


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=120):
    """The condition's first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return value


class Postgres:
    def __init__(self, port, programs, crash_and_restart):
        self.port, self._programs, self.crash_and_restart = port, programs, crash_and_restart

    def run_client(self, program, url, *arguments):
        command = [self._programs / program, "--dbname", url, *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def new_database(self, like="template1"):
        """Gives its URL. `like` is the name or the URL of the one to copy."""
        name, server = f"db_{uuid.uuid4().hex}", f"postgresql://postgres@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return f"{server}/{name}"


@contextmanager
def postgres_server(fsync=False):
    # Debian keeps the server's programs off the PATH.
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    if not found:
        missing("PostgreSQL's initdb")
    programs, port = Path(found).resolve().parent, free_port()
    owner = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=owner, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k {folder} -c fsync={fsync}"
        start = partial(run, "pg_ctl", "-o", options, "-l", f"{folder}/log", "-w")
        start("start")
        try:
            yield Postgres(port, programs, partial(start, "-m", "immediate", "restart"))
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


class Redis:
    def __init__(self, options):
        self.port, self._options = free_port(), options
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"redis://{self.address}/0"
        self.client = redis.Redis("127.0.0.1", self.port)

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen([*command, *self._options], stdout=subprocess.DEVNULL)

        def listens():
            with socket.socket() as probe:
                return not probe.connect_ex(("127.0.0.1", self.port))

        wait_for(listens, "Redis")

    def stop(self):
        self._process.kill()
        self._process.wait()


@contextmanager
def redis_server(*options):
    if not shutil.which("redis-server"):
        missing("redis-server")
    (server := Redis(options)).start()
    try:
        yield server
    finally:
        server.stop()
