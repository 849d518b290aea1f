import re
import shutil
import subprocess
import sys

import httpx
import pytest

from labels.formats import write_rows
from labels.management.output import write_file
from tests.receivers import local_receiver
from tests.samples import separable, write_csv
from tests.services import wait_for
from tests.shared import ROOT, read_rows, shared_path

pytestmark = pytest.mark.one_database


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S)


def run_commands(site, page):
    """Runs the page's shell blocks, and gives what they leave in the environment."""
    script = "".join(blocks(page, "sh")) + "printenv REVIEWFLOW_TOKEN || true"
    path = f"{site.command.parent}:{site.environment['PATH']}"
    printed = subprocess.check_output(
        ["bash", "-ec", script], cwd=site.folder, env=site.environment | {"PATH": path}, text=True
    )
    return printed.splitlines()[-1]


@pytest.mark.model("real")
def test_the_commands_of_the_first_page_work_as_written(site):
    (site.folder / "reports.csv").write_text(blocks("start", "csv")[0])
    write_csv(site.folder / "labeled.csv", separable(60, flipped=2))
    run_commands(site, "start")
    assert [row["id"] for row in read_rows(site.folder / "labels.csv")] == ["a1", "a2"]
    checked = sorted(
        read_rows(site.folder / "checked.csv"), key=lambda row: float(row["suspicion"])
    )
    assert {row["id"] for row in checked[-2:]} == {"i0", "i1"}


def test_the_commands_for_moving_in_work_as_written(site):
    exports = shared_path("inputs/peer-exports")
    shutil.copy(exports / "label-studio-1.23.2-all.json", site.folder / "label-studio.json")
    shutil.copy(exports / "doccano-1.8.4-jsonl.zip", site.folder / "doccano.zip")
    sheets = {"labeled": ["label"], "answers": ["ann", "bo"]}
    for name, columns in sheets.items():
        rows = [[label, "some words", *[label] * len(columns)] for label in ("ok", "scam")]
        write_file(site.folder / f"{name}.xlsx", write_rows("xlsx", ["id", "text", *columns], rows))
    run_commands(site, "moving-in")
    assert site.export("copy") == site.export("posts")
    assert (site.count("item"), site.count("review")) == (3 * 30 + 2 + 2, 3 * 60 + 4)


def test_the_apis_example_prints_what_the_page_shows_and_the_webhook_lifts_the_ban(site):
    site.environment["REVIEWFLOW_WEBHOOK_NETWORKS"] = "127.0.0.1"
    token = run_commands(site, "api")
    site.serve("--workers", 1)
    exec(blocks("webhooks", "python")[0], handler := {})
    handler["SCAM"] = site.query("SELECT id FROM labels_labelclass WHERE name = 'scam'")[0][0]
    with local_receiver() as receiver:
        secret = httpx.post(
            f"{site.url}/api/v1/projects/accounts/webhooks/",
            json={"url": f"http://127.0.0.1:{receiver.server_port}/"},
            headers={"Authorization": f"Token {token}"},
            trust_env=False,
        ).json()["secret"]
        variables = {"REVIEWFLOW_URL": site.url, "REVIEWFLOW_TOKEN": token}
        printed = subprocess.check_output(
            [sys.executable, "-c", blocks("api", "python")[0]], env=variables, text=True
        )
        assert printed == blocks("api", "text")[0]
        wait_for(lambda: len(receiver.requests) >= 102, "the labels, the run and the change")
    for body, headers, _ in receiver.requests:
        handler["receive"](secret, body, headers)
    assert handler["banned"] == {f"a{n}" for n in range(100) if n * 7 % 100 > 60}
    assert handler["last_sequence"]["a1"] == 2


def test_links_between_the_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                slugs = [
                    re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
                ]
                assert anchor in slugs, (page, anchor)


@pytest.mark.model("real")
def test_the_librarys_worked_example_prints_what_the_page_shows(capsys):
    page = (ROOT / "docs/pruning.md").read_text()
    code, shown = re.search(r"```python\n(.*?)```\n\n```text\n(.*?)```", page, re.S).groups()
    exec(code, {})
    printed = capsys.readouterr().out
    assert re.sub(r"\d+", "N", printed) == re.sub(r"\d+", "N", shown)
    for got, expected in zip(re.findall(r"\d+", printed), re.findall(r"\d+", shown), strict=True):
        # Another processor may round differently.
        assert int(got) == pytest.approx(int(expected), abs=3)
