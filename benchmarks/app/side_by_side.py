"""The same work in reviewflow and in Label Studio, over HTTP, each with two web processes."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.app.inputs import Texts, as_tasks, choice_of
from benchmarks.app.load import Client, next_and_submit, under_load
from benchmarks.app.measuring import Figures, seconds_of, tokens_for, wait_for_rest
from tests.services import free_port, wait_for
from tests.sites import Site

SECONDS = 15
FORM = (
    '<View><Text name="text" value="$text"/><Choices name="label" toName="text">'
    '<Choice value="ok"/><Choice value="scam"/></Choices></View>'
)
# Its best setting here: a connection that stays open, which it has no variable for.
KEPT_OPEN = """
from core.wsgi import application
from django.db import connections
connections.settings["default"]["CONN_MAX_AGE"] = 600
connections.close_all()
"""
PEOPLE = """
from organizations.models import Organization
from rest_framework.authtoken.models import Token
from users.models import User
users = [User.objects.create_user(f"r{n}@example.com", "unused") for n in range(8)]
team = Organization.create_organization(created_by=users[0], title="team")
team.jwt.legacy_api_tokens_enabled = True
team.jwt.save()
for user in users:
    team.add_user(user)
    user.active_organization = team
    user.save()
    print("person", user.pk, Token.objects.get_or_create(user=user)[0].key)
"""


def time_ours(site: Site, count: int, seed: int, figures: Figures) -> None:
    for slug in ("p", "q"):
        site.run("create_project", slug, "--classes", "ok,scam", "--flow", "two_then_tiebreak")
        (token,) = tokens_for(site, slug, "lead", ["lea"])
    tokens = tokens_for(site, "p", "reviewer", [f"r{n}" for n in range(8)])
    server = site.serve()
    lead = Client(site.url, token)
    wait_for(lambda: site.count("heartbeat"), "the worker")

    def imported(slug: str, tasks: bytes) -> None:
        job = lead.call("POST", f"/api/v1/projects/{slug}/items/", tasks)
        while not job["finished"]:
            time.sleep(0.05)
            job = lead.call("GET", job["url"])
        assert job["counts"]["new"] == count, job

    def rest() -> None:
        wait_for_rest(site)
        lead.close()

    site.query("UPDATE labels_schedule SET enabled = FALSE")
    figures.add(
        "import", seconds_of(partial(imported, "p", as_tasks(Texts(seed), count, None))), "s"
    )
    figures.add("the search index after it", seconds_of(rest), "s")
    _rate([Client(site.url, each) for each in tokens], next_and_submit, figures)
    tasks = as_tasks(Texts(seed), count, list(range(1, 9)))
    lead.close()
    figures.add("import with two reviews each", seconds_of(partial(imported, "q", tasks)), "s")
    rest()
    exports = [f"/api/v1/projects/q/exports/{what}/" for what in ("reviews", "labels")]
    _export(lead, exports, figures)
    server.terminate()


def time_peer(
    site: Site, python: Path, count: int, seed: int, figures: Figures, *, with_reviews: bool
) -> None:
    with _label_studio(site, python) as (url, people):
        clients = [Client(url, token) for token in people.values()]
        lead, project = (
            clients[0],
            {"title": "benchmark", "label_config": FORM, "maximum_annotations": 2},
        )
        first, second = (lead.call("POST", "/api/projects/", project)["id"] for _ in range(2))

        def imported(number: int, tasks: bytes) -> None:
            assert lead.call("POST", f"/api/projects/{number}/import", tasks)["task_count"] == count

        def cycle(client: Client) -> None:
            # On SQLite it answers some requests with a 500. Only a whole cycle counts.
            for _ in range(100):
                with suppress(AssertionError):
                    task = client.call("GET", f"/api/projects/{first}/next/")["id"]
                    answer = {"result": choice_of("ok")}
                    client.send("POST", f"/api/tasks/{task}/annotations/", answer)
                    return
            raise RuntimeError("Label Studio keeps failing.")

        figures.add(
            "import", seconds_of(partial(imported, first, as_tasks(Texts(seed), count, None))), "s"
        )
        if "DATABASE_URL" in site.environment:
            site.query("ANALYZE")
        _rate(clients, cycle, figures)
        if with_reviews:
            tasks = as_tasks(Texts(seed), count, list(people))
            figures.add(
                "import with two reviews each", seconds_of(partial(imported, second, tasks)), "s"
            )
            _export(lead, [f"/api/projects/{second}/export?exportType=JSON"], figures)


def cycle_rate(clients, cycle) -> float:
    under_load(clients, cycle, lambda done: done < 16)
    ends = time.monotonic() + SECONDS
    return under_load(clients, cycle, lambda _: time.monotonic() < ends).rate


def _rate(clients, cycle, figures: Figures) -> None:
    figures.add("next + submit, 8 reviewers", cycle_rate(clients, cycle), "a second")


def _export(lead: Client, addresses: list[str], figures: Figures) -> None:
    seconds = sum(seconds_of(partial(lead.send, "GET", each)) for each in addresses)
    figures.add("export with the reviews", seconds, "s")
    figures.add("export, first byte", lead.first_byte, "s")


@contextmanager
def _label_studio(site: Site, python: Path) -> Iterator[tuple[str, dict[int, str]]]:
    """On loopback, and with every call to its makers switched off. No page of it is opened."""
    (package,) = python.parent.parent.glob("lib/*/site-packages/label_studio")
    (site.folder / "kept_open.py").write_text(KEPT_OPEN)
    environment = {
        **{name: os.environ[name] for name in ("PATH", "HOME")},
        **{"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "SENTRY_DSN": ""},
        **{"FRONTEND_SENTRY_DSN": "", "FEATURE_FLAGS_OFFLINE": "true", "LOG_LEVEL": "ERROR"},
        "DEBUG": "false",
        "DJANGO_SETTINGS_MODULE": "core.settings.label_studio",
        "PYTHONPATH": f"{site.folder}:{package}",
        "LABEL_STUDIO_BASE_DATA_DIR": str(site.folder / "label-studio"),
        "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
    }
    if "DATABASE_URL" in site.environment:
        server = urlsplit(site.environment["DATABASE_URL"])
        # It shares no table with reviewflow in a database of its own.
        site.query("CREATE DATABASE peer")
        site.environment["DATABASE_URL"] = server._replace(path="/peer").geturl()
        environment |= {
            "DJANGO_DB": "postgresql",
            "POSTGRE_HOST": "127.0.0.1",
            "POSTGRE_NAME": "peer",
        }
        environment |= {"POSTGRE_PORT": str(server.port), "POSTGRE_USER": "postgres"}
    else:
        environment["DJANGO_DB"] = "sqlite"

    def manage(*arguments: str) -> str:
        command = [python, package / "manage.py", *arguments]
        return subprocess.check_output(command, env=environment, cwd=site.folder, text=True)

    manage("migrate")
    lines = [line.split() for line in manage("shell", "--command", PEOPLE).splitlines()]
    people = {int(line[1]): line[2] for line in lines if line[:1] == ["person"]}
    address = f"127.0.0.1:{free_port()}"
    gunicorn = [python, "-m", "gunicorn", "kept_open", "--workers=2", "--timeout=3600", "--preload"]
    with subprocess.Popen(
        [*gunicorn, f"--bind={address}", "--log-level=error"], env=environment, cwd=site.folder
    ) as web:

        def answers() -> bool:
            with suppress(OSError):
                return bool(
                    Client(f"http://{address}", people[min(people)]).send("GET", "/api/projects/")
                )
            return False

        try:
            wait_for(answers, "Label Studio")
            yield f"http://{address}", people
        finally:
            web.terminate()
