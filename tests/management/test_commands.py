import socket
import subprocess
import sys

import pytest

from tests.samples import separable, write_csv
from tests.shared import ROOT, read_rows


def test_commands_that_start_together_on_a_new_home_all_work(blank_site):
    site = blank_site
    started = [site.start("create_project", f"p{n}", "--classes", "a,b") for n in range(3)]
    assert [process.wait() for process in started] == [0, 0, 0], site.log
    assert site.count("project") == 3


@pytest.mark.one_database
def test_each_failure_is_a_sentence(site):
    site.run("create_project", "p", "--classes", "ok,scam")
    (site.folder / "open.csv").write_text('id,text\n1,"never closed\n2,b\n')
    with socket.create_server(("127.0.0.1", 0)) as taken:
        failures = {
            "already a project": ["create_project", "P"],
            "at least two classes": ["create_project", "q", "--classes", "ok"],
            "valid “slug”": ["create_project", "a b"],
            "The projects are: p.": ["retrain", "q"],
            "no file missing.csv": ["import_items", "p", "missing.csv"],
            "ow 2": ["import_items", "p", "open.csv"],
            "valid username": ["add_user", "a b", "--project", "p", "--role", "lead"],
            "no field 'x'": ["set_field", "p", "x", "--no-shown"],
            ".jsonl": ["export_labels", "p", "-o", "labels.doc"],
            "Cannot write": ["export_labels", "p", "-o", "nowhere/labels.csv"],
            "a host and a port": ["serve", "--bind", "8000"],
            "already in use": ["serve", "--bind", f"127.0.0.1:{taken.getsockname()[1]}"],
        }
        for cause, arguments in failures.items():
            result = site.attempt(*arguments)
            assert (result.returncode, result.stdout) == (1, ""), arguments
            assert cause in result.stderr
            assert "Traceback" not in result.stderr
    assert (site.count("project"), site.count("item"), site.count("user")) == (1, 0, 0)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("DATABASE_URL", "mysql://x", "DATABASE_URL must start with"),
        ("DATABASE_URL", "postgresql://x@127.0.0.1:{port}/x", "The database (x) failed"),
        ("REDIS_URL", "localhost", "REDIS_URL must start with"),
        ("REVIEWFLOW_URL", "example.com", "REVIEWFLOW_URL must look like"),
        ("REVIEWFLOW_HOME", __file__, "cannot be used as a folder"),
    ],
)
def test_a_bad_setting_is_named(site, name, value, cause):
    with socket.socket() as silent:  # Bound but not listening, so it refuses.
        silent.bind(("127.0.0.1", 0))
        site.environment[name] = value.format(port=silent.getsockname()[1])
        result = site.attempt("create_project", "p")
    assert (result.returncode, cause in result.stderr) == (1, True), result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.one_database
def test_fields_are_listed_and_changed_and_a_small_run_says_so(site):
    site.run("create_project", "p")
    items = write_csv(site.folder / "items.csv", separable(6))
    assert site.run("import_items", "p", items, "--label-column", "label").startswith(
        "Imported 6 items, 6 with a label."
    )
    listed = site.run("set_field", "p", "y", "--kind", "category", "--no-shown")
    assert listed.split() == ["number", "shown", "used", "x", "category", "hidden", "used", "y"]
    assert "changed nothing. Training needs at least 20" in site.run("retrain", "p")
    site.run("export_labels", "p", "-o", "out.csv")
    assert list(read_rows(site.folder / "out.csv")[0]) == [
        *("id", "label", "state", "source", "reviews", "confidence", "flagged", "suspicion"),
        *("given", "proposed", "verdict", "x", "y"),
    ]


@pytest.mark.one_database
def test_manage_py_takes_the_same_commands_and_the_migrations_are_current(site):
    def manage(*arguments):
        command = [sys.executable, ROOT / "manage.py", *arguments]
        return subprocess.check_output(command, env=site.environment, text=True)

    assert manage("add_admin", "root").startswith("http://127.0.0.1:8000/welcome/")
    assert "No changes" in manage("makemigrations", "--check", "--dry-run")
    assert "no issues" in manage("check")
