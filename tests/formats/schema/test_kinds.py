import pytest

from labels.formats import BadFile, decode_data, display
from labels.rules.enums import FieldKind
from labels.training.features.values import read_number

PNG = "data:image/png;base64,AAAA"


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1", "", "NA", "n/a", "NaN", "?", "null", "#DIV/0!", "2.5"], "number"),
        (["01067", "10115"] * 20, "category"),
        (["+4930123", "+4930124"], "category"),
        (["612 345 678", "699 345 111"], "text"),
        (["192.168.100.200", "172.116.254.101"], "category"),
        (["red", "blue", "NA"], "category"),
        (["Waiting for the customer", "Closed by the agent"] * 30, "category"),
        ([f"user{index}" for index in range(100)], "text"),
        (["call me back", "where is my parcel"], "text"),
        (["请明天再来开会", "恭喜你中奖了"], "text"),
        (["北京", "上海"], "category"),
        ([PNG, ""], "image"),
        ([PNG, "data:image/svg+xml;base64," + "A" * 200], "text"),
        (["[1,2,3,4,5,6,7,8.5]", "", "[0, 0, 0, 0, 0, 0, 0, 0]"], "embedding"),
        (["[1,2,3,4,5,6,7,8]", "[1,2,3,4,5,6,7,8,9]"], "text"),
        (["[1,2]", "[3,4]"], "text"),
        (["SKU 120", "SKU 121"] * 5, "category"),
    ],
)
def test_kinds_are_inferred(column, cells, kind):
    _, field, _ = column(cells)
    assert (field.kind, field.shown, field.used) == (kind, kind != "embedding", True)


@pytest.mark.parametrize(
    ("separator", "cells", "read"),
    [
        (",", ["1.50", " -3 ", ".5", "−2", "9" * 40], ["1.50", "-3", "0.5", "-2", "9" * 40]),
        (",", ["1,250.75", "1,250", "12,34,567"], ["1250.75", "1250", "1234567"]),
        (",", ["1.250", "2.500"], ["1.250", "2.500"]),
        (",", ["12,5", "1,250"], ["12.5", "1.250"]),
        ("\t", ["1.250", "2"], ["1.250", "2"]),
        (";", ["1.250", "0,5", "1.000.000"], ["1250", "0.5", "1000000"]),
        (";", ["1.250", "0.5"], ["1.250", "0.5"]),
        (";", ["1 250,5", "1\xa0250", "1'250.5"], ["1250.5", "1250", "1250.5"]),
    ],
)
def test_numbers_are_read_as_they_were_meant(column, separator, cells, read):
    _, field, values = column(cells, separator)
    assert field.kind == "number"
    assert not any(isinstance(value, str) for value in values)
    assert list(map(display, values)) == read


@pytest.mark.parametrize("last", ["7", " 7"], ids=["all plain", "one padded"])
def test_gaps_and_a_negative_zero_are_read_alike_in_any_company(column, last):
    _, field, values = column(["-0", "NA", "NaN", "#N/A", "-0.50", last])
    assert (field.kind, list(map(display, values))) == ("number", ["0", "", "", "", "-0.50", "7"])


@pytest.mark.parametrize(
    ("separator", "cells"),
    [(";", ["1.250", "7"]), ("\t", ["1,250", "7"]), (",", ["1.250", "0,5", "0.5"])],
)
def test_a_number_that_reads_two_ways_is_refused(column, separator, cells):
    with pytest.raises(BadFile, match=r"Row 2, column 'x': .* could be 1\.250 or 1250"):
        column(cells, separator)


def test_another_column_settles_the_decimal_mark_and_the_import_says_so(items):
    file = items("id;a;b\nk;1.250;0,5\n")
    assert [record.data for record in file] == ['{"a":1250,"b":0.5}']
    assert "'1.250' (row 2) was read as 1250" in file.notes[0]


@pytest.mark.parametrize(
    "amounts",
    [
        {"$120.50": 120.5, "$1,450": 1450, "$1.259": 1.259, "-$3": -3, "($4.00)": -4, "$-5": -5},
        {"1.250 €": 1250, "12,50\xa0€": 12.5, "€ 7": 7, "1 250,00 zł": 1250},
        {"£1,250": 1250, "¥300": 300, "USD 12.5": 12.5, "9 EUR": 9, "CHF 1'200.50": 1200.5},
        {"(4.50)": -4.5, "1.200,5-": -1200.5, "3,50- €": -3.5, "１２．５": 12.5, "３００円": 300},
        {"12%": 0.12, "7.125 %": 0.07125, "-50%": -0.5, "+5%": 0.05},
    ],
)
def test_a_price_is_shown_as_typed_and_is_a_number_to_the_model(column, amounts):
    _, field, values = column([*amounts, "NA"])
    assert (field.kind, values) == ("number", [*amounts, None])
    assert list(map(read_number, amounts)) == list(amounts.values())


def test_a_price_that_reads_two_ways_follows_its_column(column):
    assert list(map(read_number, column(["$1.250", "$3,50"])[2])) == [1250, 3.5]


def test_a_price_in_json_is_a_number_too(items):
    file = items('{"id": 1, "price": "$3.50"}', "a.jsonl")
    assert file.new_fields[0].kind == "number"
    assert [decode_data(each.data) for each in file] == [{"price": "$3.50"}]


def test_a_rare_stray_leaves_a_column_numeric(column):
    file, field, values = column(["5"] * 40 + ["unknown"])
    assert (field.kind, values[-2:]) == ("number", [5, "unknown"])
    assert "'unknown' in row 42" in file.notes[0]


def test_the_import_says_what_keeps_a_column_from_being_numbers(column):
    file, field, values = column(["5", "6", "~7"])
    assert (field.kind, values) == ("category", ["5", "6", "~7"])
    assert "row 4 has '~7'" in file.notes[0]


def test_an_embedding_field_takes_only_lists_of_numbers(column):
    with pytest.raises(BadFile, match="Row 3, column 'x': an embedding"):
        column(["[1,2]", "soon"], fields={"x": FieldKind.EMBEDDING})


def test_json_values_give_their_own_kinds(items):
    line = '{"id": 1, "e": [1,2,3,4,5,6,7,0.10], "b": true, "s": "12", "o": {"a": 1}}'
    file = items(line, "a.jsonl")
    assert [field.kind for field in file.new_fields] == [
        "embedding",
        "category",
        "category",
        "text",
    ]
