"""Running the web server, the workers and beat as child processes that live and die together."""

import ctypes
import logging
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from functools import partial
from urllib.parse import urlsplit

import psutil
from django.conf import settings
from django.db import connection
from filelock import FileLock

from labels.actions.jobs.dispatch import QUICK_QUEUE, TRAINING_QUEUE
from labels.errors import Conflict, Invalid
lazy from labels.broker import app

logger = logging.getLogger(__name__)

PARTS = ("web", "worker", "beat")
# Jobs survive being killed, so a long one is not waited for.
GRACE_SECONDS = 3
# A part whose every life is this short is broken. One that has run before may only be waiting out
# an outage, and the others must not end with it.
SHORT_LIFE_SECONDS = 10
MAX_SHORT_LIVES = 5
_PR_SET_PDEATHSIG = 1
# Its advice is about a Celery option that this command does not have.
_AS_ROOT = "ignore:You're running the worker with superuser privileges"


def listen(bind: str) -> socket.socket:
    """Open the socket here, so that requests wait while the web server restarts."""
    try:
        address = urlsplit(f"//{bind}")
        host, port = address.hostname, address.port
    except ValueError:
        host = port = None
    if host is None or port is None:
        raise Invalid(f"--bind takes a host and a port, such as 127.0.0.1:8000, not {bind!r}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise Conflict(f"Cannot listen on {bind}: {cause}. Choose another --bind.") from error


def supervise(
    parts: Collection[str],
    listener: socket.socket | None,
    web_workers: int,
    on_start: Callable[[], None],
) -> None:
    """Run until Ctrl-C or SIGTERM, and restart any part that dies."""
    commands: dict[str, list[str]] = {}
    if listener:
        _announce_address(listener)
        commands["web"] = _web(listener, web_workers)
    if "worker" in parts:
        commands["worker"] = _worker(QUICK_QUEUE, "--pool=threads", "--concurrency=8")
        commands["training worker"] = _worker(TRAINING_QUEUE, "--pool=solo")
    if "beat" in parts:
        commands["beat"] = _celery("beat")
    if not settings.REDIS_URL:
        _prepare_embedded_broker()

    # On SQLite a worker that gave way could do so while it holds the one write lock.
    has_row_locks = connection.vendor != "sqlite"

    def start(name: str) -> tuple[subprocess.Popen[bytes], float]:
        process = subprocess.Popen(
            # -P: a folder called `labels` beside the user's files must not shadow the package.
            [sys.executable, "-P", "-W", _AS_ROOT, "-m", *commands[name]],
            stdin=subprocess.DEVNULL,
            # Logs go to stderr. Celery's stdout only gives advice about Ctrl-C that is wrong here.
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()] if listener and name == "web" else [],
            preexec_fn=partial(_set_up_child, gives_way="worker" in name and has_row_locks),
        )
        return process, time.monotonic()

    stop_signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda received, _: stop_signals.append(received))
    short_lives = dict.fromkeys(commands, 0)
    try:
        running = {name: start(name) for name in commands}
        on_start()
        while not stop_signals:
            for name, (process, started) in running.items():
                if process.poll() is None or stop_signals:
                    continue
                lived = time.monotonic() - started
                if process.returncode < 0 or lived >= SHORT_LIFE_SECONDS:
                    short_lives.pop(name, None)
                elif name in short_lives:
                    short_lives[name] += 1
                    if short_lives[name] == MAX_SHORT_LIVES:
                        raise Conflict(f"The {name} process keeps failing. Its errors are above.")
                logger.warning("The %s process ended. Starting it again.", name)
                running[name] = start(name)
            time.sleep(0.2)
    finally:
        _stop_children()


def _web(listener: socket.socket, workers: int) -> list[str]:
    return [
        *("gunicorn", "reviewflow.wsgi", f"--bind=fd://{listener.fileno()}"),
        # Threads, because a browser's idle connection would block a plain worker.
        *(f"--workers={workers}", "--worker-class=gthread", "--threads=4", "--keep-alive=75"),
        *("--log-level=warning", "--no-control-socket"),
        "--preload",
    ]


def _worker(queue: str, *pool: str) -> list[str]:
    # Neither pool forks, which OpenMP and SQLite connections do not survive.
    quiet = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    return _celery("worker", f"--queues={queue}", f"--hostname={queue}@%h", *pool, *quiet)


def _celery(*arguments: str) -> list[str]:
    return ["celery", "--quiet", "--app=reviewflow", *arguments, "--loglevel=WARNING"]


def _announce_address(listener: socket.socket) -> None:
    if settings.CONFIGURED_URL:
        return
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        # People will come by names that nobody has told us, and no link is built from them.
        os.environ.setdefault("REVIEWFLOW_ALLOWED_HOSTS", "*")
        host = socket.gethostname()
    settings.PUBLIC_URL = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    settings.ADDRESS_FILE.write_text(settings.PUBLIC_URL)


def _prepare_embedded_broker() -> None:
    """Create the transport's tables, which fails if two processes try at once."""
    with FileLock(settings.HOME / "broker.lock"):
        with closing(sqlite3.connect(settings.BROKER_FILE, timeout=30)) as broker:
            broker.execute("PRAGMA journal_mode=WAL")
        with app.connection_for_write() as writer:
            for queue in (QUICK_QUEUE, TRAINING_QUEUE):
                app.amqp.queues[queue](writer).declare()


def _set_up_child(*, gives_way: bool) -> None:
    if gives_way:
        os.nice(10)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def _stop_children() -> None:
    supervisor = psutil.Process()
    everyone = supervisor.children(recursive=True)
    for child in supervisor.children():
        with suppress(psutil.NoSuchProcess):
            child.terminate()
    _, survivors = psutil.wait_procs(everyone, timeout=GRACE_SECONDS)
    for survivor in survivors:
        with suppress(psutil.NoSuchProcess):
            survivor.kill()
