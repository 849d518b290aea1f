import random

import pytest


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
