"""An installation in a folder of its own, driven from outside like a user's."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx
import psutil
import psycopg

from tests.services import wait_for

COMMAND = Path(sys.executable).with_name("reviewflow")


class Site:
    def __init__(self, folder, environment, command=COMMAND, *, shows_log=True):
        self.folder, self.command, self._shows_log = folder, command, shows_log
        inherited = dict(os.environ)
        inherited.pop("DATABASE_URL", None)
        self.environment = {**inherited, "REVIEWFLOW_HOME": str(folder / "a home"), **environment}
        self.url = None
        self._processes, self._clients = [], ExitStack()
        self._log = folder / "server.log"

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._clients.close()
        self.stop(signal.SIGKILL)
        if self._shows_log:
            print(self.log)

    def stop(self, how=signal.SIGINT):
        while self._processes:
            process = self._processes.pop()
            with suppress(ProcessLookupError):
                os.killpg(process.pid, how)
            process.wait()

    @property
    def home(self):
        return Path(self.environment["REVIEWFLOW_HOME"])

    @property
    def log(self):
        return self._log.read_text() if self._log.exists() else ""

    def attempt(self, *arguments):
        return subprocess.run(
            [self.command, *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )

    def run(self, *arguments):
        result = self.attempt(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def start(self, *arguments):
        with self._log.open("a") as log:
            process = subprocess.Popen(
                [self.command, *map(str, arguments)],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._processes.append(process)
        return process

    def serve(self, *arguments, command="serve", bind="127.0.0.1:0", ready=r"is at (\S+)/\n"):
        seen = len(self.log)
        process = self.start(command, "--bind", bind, *arguments)

        def announced():
            assert process.poll() is None, self.log
            return re.search(ready, self.log[seen:], re.S)

        self.url = wait_for(announced, "the address")[1]
        assert httpx.get(f"{self.url}/sign-in/", timeout=60, trust_env=False).status_code == 200
        return process

    def kill(self, process, part):
        """SIGKILL the server's processes whose command line holds `part`."""
        children = psutil.Process(process.pid).children(recursive=True)
        victims = [child for child in children if part in " ".join(child.cmdline())]
        assert victims
        for victim in victims:
            victim.kill()

    def client(self, name, role, slug="p"):
        token = self.run("add_user", name, "--project", slug, "--role", role, "--token")
        return self.client_with(token)

    def client_with(self, token):
        client = httpx.Client(
            base_url=f"{self.url}/api/v1/",
            headers={"Authorization": f"Token {token}"},
            timeout=60,
            trust_env=False,
        )
        return self._clients.enter_context(client)

    def export(self, slug="p"):
        self.run("export_labels", slug, "-o", "labels.jsonl")
        lines = (self.folder / "labels.jsonl").read_bytes().splitlines()
        return {row["id"]: row for row in map(json.loads, lines)}

    def query(self, sql):
        if url := self.environment.get("DATABASE_URL"):
            connection = psycopg.connect(url, autocommit=True)
        else:
            path = self.home / "reviewflow.sqlite3"
            connection = sqlite3.connect(path, timeout=30, isolation_level=None)
        with closing(connection):
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def count(self, table, where="1 = 1"):
        return self.query(f"SELECT count(*) FROM labels_{table} WHERE {where}")[0][0]
