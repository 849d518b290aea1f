"""docker-compose.yml's own commands, variables and health checks, run as plain processes."""

import json
import os
import re
import shutil
import subprocess
from importlib.metadata import distribution

import httpx
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.samples import separable, write_csv
from tests.services import free_port, redis_server, wait_for
from tests.shared import ROOT, missing
from tests.sites import Site

PASSWORDS = {"POSTGRES_PASSWORD": "first1", "REDIS_PASSWORD": "p@ss/w#rd:?%41"}


def compose_config(folder, **variables):
    (folder / "none.env").touch()
    if not shutil.which("docker-compose"):
        missing("docker-compose")
    return subprocess.run(
        ["docker-compose", "--env-file", folder / "none.env", "config"],
        cwd=ROOT,
        env={"PATH": os.environ["PATH"], **variables},
        capture_output=True,
        text=True,
    )


def test_web_worker_and_beat_run_apart_behind_a_tls_proxy(tmp_path, postgres):
    assert "choose a" in compose_config(tmp_path).stderr
    config = compose_config(tmp_path, **PASSWORDS, REVIEWFLOW_URL="https://labels.test")
    services = yaml.safe_load(config.stdout)["services"]
    assert set(services) == {"web", "worker", "beat", "postgres", "redis"}
    image = (ROOT / "Dockerfile").read_text()
    assert re.search(r'USER reviewflow\n.*ENTRYPOINT \["reviewflow"\]', image, re.S)

    with redis_server(*services["redis"]["command"][1:]) as redis:
        # Only the addresses differ from the containers'.
        environment, address = services["web"]["environment"], f"127.0.0.1:{free_port()}"
        environment["REDIS_URL"] = environment["REDIS_URL"].replace("redis:6379", redis.address)
        with Site(tmp_path, environment | {"DATABASE_URL": postgres.new_database()}) as site:

            def here(words):
                return [re.sub(r"[\d.]+:8000", address, word) for word in words]

            def is_healthy(name):
                program, *arguments = here(services[name]["healthcheck"]["test"][1:])
                command = [site.command.with_name(program), *arguments]
                return not subprocess.run(
                    command, env=site.environment, capture_output=True
                ).returncode

            assert not is_healthy("web")
            for name in ("web", "worker", "beat"):
                site.start(*here(services[name]["command"]))
            assert "no issues" in site.run("check", "--deploy")
            wait_for(lambda: all(map(is_healthy, ("web", "worker"))), "the health checks")
            assert site.query(
                "SELECT max(n) FROM (SELECT count(*) n FROM django_migrations GROUP BY app, name) m"
            ) == [(1,)]

            site.url = f"http://{address}"
            site.run("create_project", "p", "--flow", "single")
            rows = separable(150, flipped=6)
            site.run(
                "import_items", "p", write_csv(tmp_path / "a.csv", rows), "--label-column", "label"
            )
            wait_for(lambda: site.count("flag"), "a scheduled run")
            lea = site.client("lea", "lead")
            lea.headers.update({"Host": "labels.test", "X-Forwarded-Proto": "https"})
            added = lea.post("projects/p/items/", json=[{"id": "Zebulon", "x": 4}])
            assert added.json()["url"].startswith("https://labels.test/api/v1/")
            assert (
                "max-age"
                in lea.get("projects/p/items/Zebulon/").headers["Strict-Transport-Security"]
            )
            wait_for(lambda: site.count("score") == 151, "the new item's score")
            page = httpx.get(f"{site.url}/sign-in/", headers=lea.headers, trust_env=False)
            assert "Secure" in page.headers["Set-Cookie"]
            plain = lea.get("projects/", headers={"X-Forwarded-Proto": "http"})
            assert plain.headers["Location"] == "https://labels.test/api/v1/projects/"

            assert not list(tmp_path.rglob("*.sqlite3"))
            lines = [
                json.loads(each)
                for each in site.log.splitlines()
                if not re.match("reviewflow is|Nobody", each)
            ]
            assert {each["level"] for each in lines} == {"info"}
            assert "Zebulon" not in site.log


def test_every_dependency_is_locked():
    locked = set(
        map(
            canonicalize_name, re.findall(r"^(\S+)==", (ROOT / "constraints.txt").read_text(), re.M)
        )
    )
    waiting, seen = [Requirement("reviewflow")], set()
    while waiting:
        parent = waiting.pop()
        for each in map(Requirement, distribution(parent.name).requires or []):
            applies = any(
                not each.marker or each.marker.evaluate({"extra": extra})
                for extra in ("", *parent.extras)
            )
            if applies and (key := (canonicalize_name(each.name), *each.extras)) not in seen:
                seen.add(key)
                waiting.append(each)
    assert {"django", "kombu", "redis"} <= {name for name, *_ in seen} <= locked
