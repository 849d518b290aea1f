import datetime
import io

import openpyxl
import pytest

from labels.errors import Invalid
from labels.formats import write_rows, xlsx_writer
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


def test_values_that_a_sheet_only_seems_to_have_are_pointed_out(items):
    book = openpyxl.Workbook()
    for row in (["id", "a", "b"], [1, "x", "=1+1"], [2]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(file := io.BytesIO())
    merged, formulas, *_ = items(file.getvalue(), "a.xlsx").notes
    assert ("merged" in merged, "formulas" in formulas) == (True, True)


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
