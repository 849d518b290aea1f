"""Timing, and the table that it ends in."""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

import httpx

from tests.services import postgres_server, redis_server, wait_for
from tests.sites import COMMAND, Site


class Figures:
    def __init__(self) -> None:
        self._rows: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self.column = ""
        self.values: dict[tuple[str, str], float] = {}

    def add(self, name: str, value: float, unit: str) -> None:
        self.values[name, unit] = value
        text = self._rows[f"{name}, {unit}"][self.column] = f"{value:,.{0 if value >= 20 else 2}f}"
        print(f"{self.column}: {name}: {text} {unit}", file=sys.stderr, flush=True)

    def time(self, name: str, work: Callable[[], object]) -> None:
        """The median of three, after a first that fills the caches."""
        self.add(name, 1000 * median([seconds_of(work) for _ in range(4)][1:]), "ms")

    def command(self, name: str, site: Site, *arguments: object, memory: bool = False) -> None:
        seconds, megabytes = cost_of([site.command, *arguments], site)
        self.add(name, seconds, "s")
        if memory:
            self.add(f"{name}, memory", megabytes, "MB")

    def table(self) -> str:
        columns = list(dict.fromkeys(key for row in self._rows.values() for key in row))
        rows = [
            [name, *(row.get(each, "") for each in columns)] for name, row in self._rows.items()
        ]
        lines = [["", *columns], ["---"] * (len(columns) + 1), *rows]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


# A child's peak counts its parent's memory at the fork, so a small process starts it.
_WATCH = (
    "import resource, subprocess, sys, time; started = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr);"
    "print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def cost_of(command: Sequence[object], site: Site) -> tuple[float, float]:
    """Seconds, and the peak of memory in MB."""
    watched = [sys.executable, "-c", _WATCH, *map(str, command)]
    done = subprocess.run(
        watched, env=site.environment, cwd=site.folder, capture_output=True, text=True
    )
    assert not done.returncode, done.stderr
    seconds, peak = map(float, done.stdout.split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


@contextmanager
def new_site(database: str, command: Path = COMMAND) -> Iterator[Site]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        environment = {"REVIEWFLOW_WEBHOOK_NETWORKS": "127.0.0.1"}
        if database == "postgresql":
            environment["DATABASE_URL"] = stack.enter_context(
                postgres_server(fsync=True)
            ).new_database()
            environment["REDIS_URL"] = stack.enter_context(redis_server()).url
        site = stack.enter_context(Site(folder, environment, command, shows_log=False))
        site.run("add_admin", "lea")
        yield site


def inside(site: Site, code: str) -> str:
    return site.run("shell", "--verbosity", 0, "--command", code)


def tokens_for(site: Site, slug: str, role: str, names: Sequence[str]) -> list[str]:
    return inside(
        site,
        "from labels.actions.people.members import *\n"
        f"for name in {list(names)}:\n"
        f"    member = add_member(Project.objects.get(slug={slug!r}), name, {role!r})\n"
        "    print(issue_token(member.user))",
    ).split()


@contextmanager
def signed_in(site: Site, name: str) -> Iterator[httpx.Client]:
    with httpx.Client(base_url=site.url, trust_env=False, timeout=600) as browser:
        form = browser.get(site.run("add_admin", name).split()[-1], follow_redirects=True).url
        password = dict.fromkeys(["new_password1", "new_password2"], "a long enough phrase")
        browser.post(form, data=password, headers={"X-CSRFToken": browser.cookies["csrftoken"]})
        browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
        yield browser


@contextmanager
def background(site: Site) -> Iterator[None]:
    processes = [site.start("serve", "--only", part) for part in ("worker", "beat")]
    wait_for(lambda: site.count("heartbeat"), "the worker")
    wait_for_rest(site)
    yield
    for process in processes:
        process.terminate()
        process.wait()


def wait_for_rest(site: Site) -> None:
    wait_for(
        lambda: not site.count("job", "due_at IS NOT NULL OR lease_until IS NOT NULL"), "rest", 900
    )
