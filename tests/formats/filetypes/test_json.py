import json
import random

import pytest

from labels.formats.tables import text_table
from tests.formats.reading import contents

ROWS = [{"id": "a", "text": 'é "😀", ]', "n": 5}, {"id": "b", "text": "two words", "n": -7}]
LINES = "\n".join(map(json.dumps, ROWS))


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ROWS),
        "\ufeff" + json.dumps(ROWS, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
        json.dumps({"version": 2, "items": ROWS}, indent=1),
        json.dumps([{"data": row} for row in ROWS]),
        json.dumps([{"id": r["id"], "data": {"text": r["text"], "n": r["n"]}} for r in ROWS]),
        LINES,
    ],
)
def test_each_form_of_a_list_gives_the_same_items(items, text, name):
    assert contents(items(text, name)) == contents(items(LINES, "plain.jsonl"))


def test_it_does_not_matter_where_a_read_ends(items, monkeypatch):
    rng = random.Random(0)
    values = ["😀\\é", -1.5e-7, float("-inf"), None, True, [1, {"a": "}"}], 10**20]
    rows = [{"id": n, "v": rng.choice(values), "w": rng.choice(values)} for n in range(60)]
    expected = contents(items("\n".join(map(json.dumps, rows)), "a.jsonl"))
    for size in (1, 2, 7, 64):
        monkeypatch.setattr(text_table, "BLOCK_CHARACTERS", size)
        assert contents(items(json.dumps(rows, indent=size % 2), "a.json")) == expected


def test_a_list_that_is_cut_off_anywhere_is_refused(refusal):
    text = json.dumps(ROWS)
    for end in range(1, len(text)):
        assert refusal(text[:end], "a.json").startswith("Row "), text[:end]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"id": 1} {"id": 2}]', "Row 2: a comma is missing"),
        ('[{"id": 1}, 5]', "Row 2: not a JSON object"),
        ('[{"id": 1}] x', "more follows"),
        (
            '[{"id": 1}, {"id": 2, "t": tru, "more": "words that follow it"}]',
            "Row 2: not valid JSON",
        ),
        ('{"id": {"0": "a"}, "text": {"0": "b"}}', 'orient="records"'),
        ("[" * 100_000, "nested 50 deep"),
        ("[]", "no items"),
    ],
    ids=lambda text: text[:20],
)
def test_faults_are_named(refusal, text, message):
    assert message in refusal(text, "a.json")
