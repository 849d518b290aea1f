import re
import shlex

import pytest

from tests.samples import separable, write_csv
from tests.shared import ROOT, read_rows


def test_the_commands_of_the_first_page_work_as_written(site):
    page = (ROOT / "docs/start.md").read_text()
    (site.folder / "reports.csv").write_text(re.search(r"```csv\n(.*?)```", page, re.S)[1])
    write_csv(site.folder / "labeled.csv", separable(60, flipped=2))
    for block in re.findall(r"```sh\n(.*?)```", page, re.S):
        for line in block.splitlines():
            site.run(*shlex.split(line.removeprefix("reviewflow ")))
    assert [row["id"] for row in read_rows(site.folder / "labels.csv")] == ["a1", "a2"]
    checked = sorted(
        read_rows(site.folder / "checked.csv"), key=lambda row: float(row["suspicion"])
    )
    assert {row["id"] for row in checked[-2:]} == {"i0", "i1"}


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


def test_the_librarys_worked_example_prints_what_the_page_shows(capsys):
    page = (ROOT / "docs/pruning.md").read_text()
    code, shown = re.search(r"```python\n(.*?)```\n\n```text\n(.*?)```", page, re.S).groups()
    exec(code, {})
    printed = capsys.readouterr().out
    assert re.sub(r"\d+", "N", printed) == re.sub(r"\d+", "N", shown)
    for got, expected in zip(re.findall(r"\d+", printed), re.findall(r"\d+", shown), strict=True):
        # Another processor may round differently.
        assert int(got) == pytest.approx(int(expected), abs=3)
