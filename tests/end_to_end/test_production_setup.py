"""docker-compose.yml's own commands and variables, run as plain processes."""

import re

import yaml

from tests.samples import separable, write_csv
from tests.services import wait_for
from tests.shared import ROOT
from tests.sites import Site


def test_web_worker_and_beat_run_apart_on_postgresql_and_redis(tmp_path, postgres, redis_url):
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert set(services) == {"web", "worker", "beat", "postgres", "redis"}
    assert {"DATABASE_URL", "REDIS_URL"} <= set(services["beat"]["environment"])
    assert re.search(r'ENTRYPOINT \["reviewflow"\]', (ROOT / "Dockerfile").read_text())

    with Site(tmp_path, {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis_url}) as site:
        site.start(*services["worker"]["command"])
        site.start(*services["beat"]["command"])
        command, *arguments = services["web"]["command"]
        site.serve(*arguments[: arguments.index("--bind")], command=command)

        site.run("create_project", "p", "--flow", "single")
        rows = separable(150, flipped=6) + [row | {"label": ""} for row in separable(1, start=150)]
        site.run(
            "import_items", "p", write_csv(tmp_path / "a.csv", rows), "--label-column", "label"
        )
        wait_for(lambda: site.count("flag"), "a scheduled run")
        site.run("import_items", "p", write_csv(tmp_path / "b.csv", [{"id": "new", "x": 4}]))
        wait_for(lambda: site.count("score") == 152, "the new item's score")

        ann = site.client("ann", "reviewer")
        number = ann.post("projects/p/next/").json()["assignment"]
        assert ann.post(f"assignments/{number}/review/", json={"label": "ok"}).status_code == 201
        assert site.export()["i150"]["label"] == "ok"
        assert not list(tmp_path.rglob("*.sqlite3"))
        assert "Traceback" not in site.log
