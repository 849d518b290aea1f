import pytest

from labels.formats.limits import BLOCK_ROWS


def test_numbers_keep_their_digits_and_strings_stay_strings(items):
    line = '{"zip": "0151", "id": 12345678901234567890123, "p": 1.50, "n": "7", "e": 1e-08}'
    [record] = items(line, "a.jsonl")
    assert record.id == "12345678901234567890123"
    assert record.data == '{"e":1e-08,"n":"7","p":1.50,"zip":"0151"}'


def test_numbers_and_booleans_as_labels_become_text(items):
    lines = '{"id": 0, "y": false}\n{"id": true, "y": 0}\n{"id": 1.0, "y": null}'
    file = items(lines, "a.ndjson", label_column="y", classes=["0", "False"])
    assert [(r.id, r.label) for r in file] == [("0", "False"), ("true", "0"), ("1.0", None)]


def test_odd_values_are_repaired_or_are_gaps(items):
    lines = [
        r'{"id": "a", "t": "half \udc00 whole \ud83d\ude00", "n": NaN}',
        "",
        r'{"id": "b", "t": "", "deep": {"z": ["\u0000"], "a": 0.10}, "n": 2}',
        '{"id": "c", "t": "one\u2028line", "n": "N/A"}',
    ]
    file = items("\r\n".join(lines), "a.jsonl")
    assert [(record.row, record.data) for record in file] == [
        (1, '{"t":"half \ufffd whole 😀"}'),
        (3, '{"deep":{"a":0.10,"z":["\ufffd"]},"n":2}'),
        (4, '{"t":"one\u2028line"}'),
    ]
    assert "U+FFFD, first in row 1" in file.notes[0]


def test_two_spellings_of_a_key_are_one_field(items):
    file = items('{"id": 1, "Text": "a"}\n{"ID": 2, "text ": "b"}', "a.jsonl")
    assert [(r.id, r.data) for r in file] == [("1", '{"Text":"a"}'), ("2", '{"Text":"b"}')]


def test_a_key_may_first_appear_late(items, refusal):
    early = "".join(f'{{"t": "v{index}"}}\n' for index in range(BLOCK_ROWS))
    *_, last = items(early + '{"t": "z", "n": 5, "y": "ok"}', "a.jsonl", label_column="y")
    assert (last.data, last.label) == ('{"n":5,"t":"z"}', "ok")
    assert "Row 1, column 'id': the id is empty" in refusal(early + '{"id": 1}', "a.jsonl")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": 2,}', "not valid JSON at character"),
        ("[1, 2]", "not a JSON object"),
        ('{"id": 2, "t": "a", "t": "b"}', "the key 't' comes twice"),
        ('{"id": 2, "t": "a", "T": "b"}', "two keys have this name"),
        ('{"id": [2, 3]}', "needs one value"),
        ('{"t": "a"}', "the id is empty"),
        ('{"id": "1"}', "already in row 1"),
        ('{"id": 2, "t": ' + "[" * 60 + "]" * 60 + "}", "nested 50 deep"),
        ('{"id": 2, "t": ' + "[" * 9000 + "]" * 9000 + "}", "nested 50 deep"),
        ('{"id": 2, "t": ' + "[" * 900_000, "nested 50 deep"),
        ('{"id": 2, "t": ' + "9" * 5000 + "}", "too many digits"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_line_is_refused_with_its_row(refusal, line, message):
    text = refusal('{"id": 1}\n' + line, "a.jsonl")
    assert text.startswith("Row 2")
    assert message in text
