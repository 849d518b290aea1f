import csv
import io
import json

import pytest
from django.core.management import call_command

from labels.errors import Invalid
from tests.replay.crowds import CLASSES, simulate, write_folder


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "votes", *simulate(80, distance=3))


def replay(folder, *arguments, flow="two_then_tiebreak"):
    printed = io.StringIO()
    call_command("replay", str(folder), "--flow", flow, *map(str, arguments), stdout=printed)
    return printed.getvalue()


def test_it_writes_each_item_and_prints_the_cost_and_the_error(folder, tmp_path):
    printed = replay(folder, "-o", tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").open()))
    assert list(rows[0]) == ["id", "label", "reviews"]
    assert [row["id"] for row in rows] == [f"i{n}" for n in range(80)]
    truth = simulate(80, distance=3)[1]
    wrong = sum(row["label"] != CLASSES[at] for row, at in zip(rows, truth, strict=True))
    assert f"Error: {wrong / 80:.4f} ({wrong} of 80)" in printed
    assert f"({sum(int(row['reviews']) for row in rows)} in all)" in printed


def test_the_seed_decides_the_result_and_the_truth_does_not(folder, tmp_path):
    def rows(seed):
        replay(
            folder, "--budget", 1.5, "--seed", seed, "-o", tmp_path / "out.jsonl", flow="adaptive"
        )
        return list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))

    first = rows(1)
    (folder / "truth.csv").unlink()
    assert rows(1) == first
    assert rows(2) != first


def test_a_folder_as_a_spreadsheet_saves_it_gives_the_same_result(folder):
    clean = replay(folder)
    for path in list(folder.iterdir()):
        header, *rows = path.read_text().replace(",", ";").splitlines()
        path.unlink()
        path.with_name(path.name.upper()).write_text(
            "\r\n".join([header.title(), "", *rows]), "utf-8-sig"
        )
    assert replay(folder) == clean


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("votes.csv", None, "has no votes.csv"),
        ("items.csv", None, "has no items.csv"),
        (
            "votes.csv",
            "item_id,reviewer,label\ni0,a,ok\nzz,a,scam\n",
            "row 3: items.csv has no item 'zz'",
        ),
        ("votes.csv", "item_id,reviewer,label\ni0,a,ok\n", "fewer than two classes"),
        ("items.csv", "key,x\ni0,1\n", "items.csv: The file needs a column 'id'"),
        ("truth.csv", "item_id,label\ni0,0\ni1,1\n", "no label that the votes use"),
        ("truth.csv", "item_id,verdict\ni0,ok\n", "truth.csv: The file has no column 'label'"),
        ("truth.csv", "item_id,label\ni0,ok\ni0,scam\n", "another label further up"),
    ],
)
def test_a_fault_in_the_folder_is_named(folder, name, text, message):
    (folder / name).write_text(text) if text else (folder / name).unlink()
    with pytest.raises(Invalid, match=message):
        replay(folder)


@pytest.mark.parametrize(
    ("flow", "arguments", "message"),
    [
        ("gated", ["--budget", 2], "Only the adaptive flow"),
        ("adaptive", ["--budget", 0.5], "from 1 to 20"),
        ("adaptive", ["--budget", "nan"], "from 1 to 20"),
        ("single", ["-o", "{folder}/votes.csv"], "one of the replay's own files"),
        ("single", ["-o", "{folder}/missing/out.csv"], "Cannot write"),
    ],
)
def test_a_wrong_option_is_named(folder, flow, arguments, message):
    with pytest.raises(Invalid, match=message):
        replay(folder, *(str(each).format(folder=folder) for each in arguments), flow=flow)
