import datetime
import io

import openpyxl
import pytest
import xlsxwriter

from labels.errors import Invalid
from labels.formats import write_rows
from labels.formats.filetypes import xlsx_writer
from tests.formats.reading import contents


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_sheet_as_people_keep_it_reads_like_a_clean_csv(items):
    clean = "id,text,amount,day,label\n007,two words,1.125,2024-01-02,ok\n8,more words,12.5,,scam\n"
    rows = [
        ["Reports, week 1"],
        [],
        [None, " ID", "text", "amount", "day", "Label"],
        [None, "007", "two words", 1.125, datetime.date(2024, 1, 2), "OK "],
        [],
        [None, 8.0, "more words", "12,5", None, "scam"],
    ]
    options = {"label_column": "label", "classes": ["ok", "scam"]}
    file = items(
        workbook(notes=[["Read me"], ["first"]], data=rows, last=[["id"], ["1"]]),
        "a.xlsx",
        **options,
    )
    assert contents(file) == contents(items(clean, **options))
    assert [record.row for record in file] == [4, 6]
    assert "Only the sheet 'data' was read" in file.notes[0]


def test_a_sheet_can_be_named(items, refusal):
    content = workbook(one=[["id", "t"], ["a", "x"]], two=[["id", "t"], ["b", "y", "stray"]])
    assert contents(items(content, "a.xlsx", sheet="TWO")) == [
        ("b", {"t": "y", "column 3": "stray"}, None)
    ]
    assert "It has 'one', 'two'" in refusal(content, "a.xlsx", sheet="three")


def written(rows, arrange=lambda book, sheet: None):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
        arrange(book, sheet)
    return file.getvalue()


def test_a_merged_cell_gives_its_value_to_each_of_its_rows(items):
    def merge(book, sheet):
        for cells, value in {"A1:C1": "May", "B3:B4": "red", "C3:C6": "ok", "A5:A6": 3}.items():
            sheet.merge_range(cells, value)

    content = written([[], ["id", "group", "y"], [1], [2], [], [], [4, "blue"]], merge)
    assert contents(items(content, "a.xlsx", label_column="y")) == [
        ("1", {"group": "red"}, "ok"),
        ("2", {"group": "red"}, "ok"),
        ("3", {}, "ok"),
        ("4", {"group": "blue"}, None),
    ]


def test_hidden_columns_start_hidden_but_a_hidden_reviewer_counts(items, reviews):
    def hide(book, sheet):
        sheet.set_column("C:D", options={"hidden": True})

    content = written([["id", "text", "a", "b", "c"], [1, "hi", 2, 3, 4]], hide)
    file = items(content, "a.xlsx")
    assert [each.name for each in file.new_fields if each.shown or each.used] == ["text", "c"]
    assert reviews(written([["id", "ann", "bo"], [1, "ok", "scam"]], hide), "a.xlsx").count == 2


@pytest.mark.parametrize(
    ("number_format", "number", "shown"),
    [
        ("00000", 1, "00001"),
        ("000", 12345, "12345"),
        ('"INV-"0000;@', 12, "INV-0012"),
        (r"\T0", 7, "T7"),
        (r"[$-409]000\-00\-0000", 1234567, "001-23-4567"),
        ("#000_)", 12, "012"),
        ("#,##0.00", 1200, "1200"),
        ('0 "kg"', 12, "12"),
        ("0%", 1, "1"),
        ('"$"0', 12, "12"),
        ("+0;-0", 12, "12"),
        (r"\+0", 4930123456, "+4930123456"),
    ],
)
def test_a_code_is_read_as_the_sheet_displays_it(items, number_format, number, shown):
    def write(book, sheet):
        sheet.write("A2", number, book.add_format({"num_format": number_format}))

    assert [record.id for record in items(written([["id"]], write), "a.xlsx")] == [shown]


def test_formulas_that_were_never_computed_are_refused(refusal):
    rows = [["id", "y"], [1, "ok"], [2, '=IF(1,"ok","scam")']]
    for content in (written(rows), workbook(one=rows)):
        assert "Row 3, column 'y': the formula has not been computed" in refusal(content, "a.xlsx")


def test_computed_formulas_give_their_values_even_zeros(items):
    def compute(book, sheet):
        sheet.write_formula("B3", "=1", value=1)
        book.add_worksheet().write_formula("A1", "=1+1")

    def as_a_spreadsheet_saves(book, sheet):
        book.calc_on_load = False

    rows = [["id", "y"], ["a", "=0"], ["b", "=0"]]
    for arrange, labels in [(compute, ["0", "1"]), (as_a_spreadsheet_saves, ["0", "0"])]:
        file = items(written(rows, arrange), "a.xlsx", label_column="y")
        assert [record.label for record in file] == labels


def test_what_is_no_workbook_is_refused(refusal):
    whole = workbook(one=[["id"], ["a"]])
    for content in (b"id\n1\n", whole[:-30], whole.replace(b"workbook.xml", b"workbook.xmm")):
        assert "is damaged, or not" in refusal(content, "a.xlsx")
    assert refusal(workbook(one=[]), "a.xlsx") == "The file is empty."


def test_no_written_cell_is_a_formula_or_loses_a_digit():
    texts = ["=1+1", "{=SUM(A1)}", "@x", "<r><f>1</f></r>", "https://example.com", "007"]
    numbers = [-5, 0.30000000000000004, 12345678901234567890]
    content = b"".join(write_rows("xlsx", ["=name"], [[cell] for cell in texts + numbers]))
    cells = [row[0] for row in openpyxl.load_workbook(io.BytesIO(content)).active]
    assert [cell.value for cell in cells] == ["=name", *texts, *numbers[:2], str(numbers[2])]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert not any(cell.hyperlink for cell in cells)


def test_what_a_sheet_cannot_hold_is_refused_and_not_cut_off(monkeypatch):
    with pytest.raises(Invalid, match="'text' of 'a1' has more"):
        next(write_rows("xlsx", ["id", "text"], [["a1", "x" * 40_000]]))
    monkeypatch.setattr(xlsx_writer, "MAX_SHEET_ROWS", 3)
    with pytest.raises(Invalid, match="holds 3 rows"):
        next(write_rows("xlsx", ["id"], [[1], [2], [3]]))
