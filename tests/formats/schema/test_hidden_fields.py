import json
import random

import pytest

from labels.formats.images.pictures import as_data_uri
from labels.formats.schema.leaks import LeakDetector
from labels.rules.enums import FieldKind
from tests.samples import picture


def is_hidden(items, values, labels):
    rows = [f"r{n},{x},{y}" for n, (x, y) in enumerate(zip(values, labels, strict=True))]
    file = items("\n".join(["id,x,y", *rows]), label_column="y")
    [field] = file.new_fields
    assert field.shown == field.used
    assert any("until the lead enables it" in note for note in file.notes) != field.used
    return not field.used


def agreeing(labels, share, names=("active", "banned")):
    chance = random.Random(0)
    return [names[(label == "scam") == (chance.random() < share)] for label in labels]


BALANCED = ["ok", "scam"] * 500
RARE = ["ok"] * 980 + ["scam"] * 20
MANY = [f"c{index // 10}" for index in range(1000)]


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (agreeing(BALANCED, 0.98), BALANCED),
        (agreeing(BALANCED, 1, "01"), BALANCED),
        (agreeing(RARE, 1, ("", "fraud")), RARE),
        ([label[1:] for label in MANY], MANY),
        (["OK", "scam", "ok"], ["scam", "ok", "ok"]),
        (range(1000), BALANCED),
        ([f"r{index}" for index in range(4)], BALANCED[:4]),
    ],
    ids=["status", "code", "reason", "many codes", "class names", "row count", "the id"],
)
def test_a_column_that_gives_the_answer_away_is_hidden(items, values, labels):
    assert is_hidden(items, values, labels)


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (agreeing(BALANCED, 0.9), BALANCED),
        (["de", "fr"] * 500, RARE),
        (agreeing(BALANCED[:8], 1), BALANCED[:8]),
        ([f"u{index // 2}" for index in range(1000)], sorted(BALANCED)),
        ("0011" * 10, "01" * 20),
        ([1, 2, 3], ["ok", "scam", "ok"]),
    ],
    ids=["good predictor", "rare class", "tiny", "mostly distinct", "0 and 1", "short count"],
)
def test_an_honest_column_is_kept(items, values, labels):
    assert not is_hidden(items, values, labels)


def test_a_forgotten_label_column_is_hidden_with_a_hint(items):
    file = items("id,text,Label,answer\n1,hi,x,ok\n2,yo,y,scam\n", classes=["ok", "scam"])
    assert [field.used for field in file.new_fields] == [True, False, False]
    assert ["--label-column" in note for note in file.notes] == [True, True]


@pytest.mark.parametrize("name", ["", "Unnamed: 0"])
def test_a_shuffled_pandas_index_is_hidden(items, name):
    file = items(f"{name},text\n7,hello\n2,bye\n")
    assert [field.used for field in file.new_fields] == [False, True]


def test_a_second_id_is_hidden(items):
    file = items("key,id\na,scam-1\n", id_column="key")
    assert [(field.name, field.shown) for field in file.new_fields] == [("id", False)]


def test_a_column_of_class_names_is_hidden_despite_a_typing_slip(column):
    _, field, _ = column(["ok", "scam"] * 4 + ["Ok?"], classes=["ok", "scam"])
    assert not field.shown


def hidden_beside_a_text(items, name, values, labels, ending="jsonl"):
    rows = [
        {"id": f"r{n}", "post": f"{label} or not, this is post {n}", name: value, "y": label}
        for n, (value, label) in enumerate(zip(values, labels, strict=True))
    ]
    content = "\n".join(map(json.dumps, rows))
    if ending == "tsv":
        lines = [rows[0], *([str(cell or "") for cell in row.values()] for row in rows)]
        content = "\n".join(map("\t".join, lines))
    post, field = items(content, f"a.{ending}", label_column="y").new_fields
    assert (post.shown, post.used, field.shown) == (True, True, field.used)
    return not field.used


def nested(values):
    return [{"at": n, "job": {"results": [{"value": each}]}} for n, each in enumerate(values)]


def few(values, count):
    return [*values[:count], *[None] * (len(values) - count)]


YES_NO = ["yes", "no"] * 500
TELLING = {
    "nested code": (nested(agreeing(BALANCED, 0.98, (0, 1))), BALANCED),
    "nested class in a tiny file": (nested(BALANCED[:4]), BALANCED[:4]),
    "nested in few rows": (few(nested(agreeing(BALANCED, 1)), 40), BALANCED),
    "a score under the class": ([{f"p{y[0]}": n / 999} for n, y in enumerate(BALANCED)], BALANCED),
    "a list": ([[each, str(n)] for n, each in enumerate(agreeing(BALANCED, 1))], BALANCED),
    "a ranking": ([sorted(BALANCED[:2], key=y.__ne__) for y in BALANCED], BALANCED),
    "a few known answers": (few(["no", *YES_NO[1:]], 6), YES_NO),
    "a few codes": (few(agreeing(BALANCED, 1), 30), BALANCED),
    "a copy in a tiny file": (YES_NO[:10], YES_NO[:10]),
    "a sentence": (agreeing(BALANCED, 1, ("we see no harm in it", "we had to ban it")), BALANCED),
    "a note on one class": ([f"case {n}" * (y == "scam") for n, y in enumerate(RARE)], RARE),
    "a note with the class": ([f"Case {n}: {y}." for n, y in enumerate(BALANCED)], BALANCED),
}
HONEST = {
    "nested predictor": (nested(agreeing(BALANCED, 0.85)), BALANCED),
    "yes and no": (agreeing(BALANCED, 0.85, ("yes", "no")), YES_NO),
    "a few by chance": (few(["yes", "yes", "no", "no"] * 250, 40), YES_NO),
    "the usual class": (few(["no"] * 1000, 50), ["no"] * 950 + ["yes"] * 50),
    "lettered options": ([{"label": ["A", "B"], "text": ["up", "down"]}] * 10, "AB" * 5),
    "the classes as options": ([["ok", "scam"]] * 10, BALANCED[:10]),
    "a question": ([f"Is {n} ok or a scam?" for n in range(5000)], sorted(BALANCED * 5)),
}


@pytest.mark.parametrize("case", TELLING | HONEST)
def test_any_part_of_a_field_may_give_the_label_away(items, case):
    values, labels = (TELLING | HONEST)[case]
    assert hidden_beside_a_text(items, "x", values, labels) == (case in TELLING)


@pytest.mark.parametrize("case", TELLING | HONEST)
def test_labels_in_a_later_file_show_the_same_fields_up(case):
    detector = LeakDetector({"post": FieldKind.TEXT, "x": FieldKind.TEXT})
    detector.add(
        [
            (json.dumps({"post": f"{label} or not, this is post {n}", "x": value}), label)
            for n, (value, label) in enumerate(zip(*(TELLING | HONEST)[case], strict=True))
        ]
    )
    assert detector.fields() == ["x"] * (case in TELLING)


def test_json_inside_a_cell_is_looked_into(items):
    values = map(json.dumps, nested(agreeing(BALANCED, 1)))
    assert hidden_beside_a_text(items, "x", values, BALANCED, "tsv")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GOLDEN:y", "1"),
        ("HINT:text", "Look again"),
        ("y_gold", 1),
        ("y-data", {"class-map": {"1": "a"}}),
        ("y-data", {"class-name": "a"}),
    ],
)
def test_the_known_answers_of_other_tools_are_hidden_by_name(items, name, value):
    assert hidden_beside_a_text(items, name, [value, None, None], ["0", "1", "0"])


def test_earlier_answers_are_no_options(items):
    votes = [["ok", "scam"], ["ok", "ok"], ["scam", "ok"]]
    assert hidden_beside_a_text(items, "x", votes, BALANCED[:3])


@pytest.mark.parametrize(
    "fields",
    [
        {"fields": {"title": "A survey"}, "responses": 12},
        {"fields": {"title": "A survey"}, "responses": [{"text": "Yes"}]},
        {"Input: prompt": "Say hello", "Output: reply": "Hello there"},
        {"photo": as_data_uri(picture()), "photo-metadata": "f/2.8"},
    ],
)
def test_fields_that_only_resemble_another_tools_are_shown(items, fields):
    file = items(json.dumps(fields | {"y": "ok"}), "a.jsonl", label_column="y")
    assert {each.name for each in file.new_fields if each.shown} == set(fields)


def test_posts_with_comments_are_not_doccanos(items):
    post = {"id": 1, "text": "Hello", "Comments": ["Nice"], "label": "ok"}
    assert "Comments" in items(json.dumps(post), "a.jsonl").field_names
