"""An installation of either set-up, and the faults that it can be given."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil

from tests.services import free_port, postgres_server, redis_server
from tests.shared import ROOT
from tests.sites import Site

# What each part's processes have in their command line.
PARTS = {"web": "gunicorn", "worker": "--queues", "beat": " beat"}


class Installation:
    def __init__(self, site, postgres, redis):
        self.site, self.postgres, self.redis = site, postgres, redis
        self.port = free_port()
        self._supervisors = {}

    def start(self):
        for name in PARTS if self.postgres else ["all"]:
            self._start(name)

    def inside(self, function, *arguments):
        """Call a function of tests.faults.inside in a process that has this site's database."""
        command = [sys.executable, "-m", "tests.faults.inside", function, *map(str, arguments)]
        return subprocess.check_output(command, env=self.site.environment, cwd=ROOT, text=True)

    def faults(self):
        """By name. Each ends by itself, or leaves the mending to the supervisor."""
        faults = {f"kill {part}": lambda rng, part=part: self._kill(part, rng) for part in PARTS}
        faults["kill a supervisor with its processes"] = self._kill_all
        if self.postgres:
            faults["restart PostgreSQL"] = lambda rng: self.postgres.crash_and_restart()
            faults["flush Redis"] = lambda rng: self.redis.client.flushall()
            faults["stop Redis"] = self._stop_redis
        return faults

    def _start(self, name):
        only = [] if name == "all" else ["--only", name]
        self._supervisors[name] = self.site.start(
            "serve", "--bind", f"127.0.0.1:{self.port}", *only
        )

    def _kill(self, part, rng):
        supervisor = psutil.Process(self._supervisors.get(part, self._supervisors.get("all")).pid)
        while not (victims := list(_processes_of(supervisor, PARTS[part]))):
            assert supervisor.status() != psutil.STATUS_ZOMBIE, self.site.log[-3000:]
            time.sleep(0.1)
        for victim in rng.sample(victims, rng.randint(1, len(victims))):
            with suppress(psutil.NoSuchProcess):
                victim.kill()

    def _kill_all(self, rng):
        name = rng.choice(sorted(self._supervisors))
        os.killpg(self._supervisors[name].pid, signal.SIGKILL)
        self._supervisors[name].wait()
        time.sleep(0.2)  # Its children let go of the port a moment later.
        self._start(name)

    def _stop_redis(self, meanwhile):
        self.redis.stop()
        meanwhile()
        self.redis.start()


def _processes_of(supervisor, words):
    for child in supervisor.children(recursive=True):
        with suppress(psutil.Error):
            if words in " ".join(child.cmdline()):
                yield child


@contextmanager
def installation(setup, folder):
    environment = {"REVIEWFLOW_WEBHOOK_NETWORKS": "127.0.0.1"}
    with ExitStack() as stack:
        postgres = redis = None
        if setup == "production":
            postgres, redis = (
                stack.enter_context(postgres_server()),
                stack.enter_context(redis_server()),
            )
            environment |= {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        site = stack.enter_context(Site(folder, environment, shows_log=False))
        yield Installation(site, postgres, redis)
