import pytest

from tests.formats.reading import contents, read_items, read_reviews
from tests.shared import read_rows, shared_path


def read(name, classes=("ok", "scam"), **options):
    return read_items(shared_path(name), classes=classes, **options)


def test_a_spreadsheet_and_a_windows_file_match_the_clean_one():
    clean, *others = (
        [record[1:] for record in read(f"inputs/{name}.csv", label_column="label")]
        for name in ("clean", "spreadsheet", "windows-1252")
    )
    assert [record[2] for record in clean] == ["ok", "scam", "ok", "scam"]
    assert others == [clean, clean]


def test_chinese_headers_name_the_id_and_the_label():
    options = {"id_column": "编号", "label_column": "标签"}
    file = read("inputs/chinese-headers.csv", ["正常", "诈骗"], **options)
    assert [record.label for record in file] == ["正常", "诈骗", "正常"]
    assert [(field.kind, field.used) for field in file.new_fields] == [("text", True)]


def test_wide_reviews_leave_out_empty_cells():
    path = shared_path("inputs/reviews-wide.csv")
    assert read_reviews(path).count == 7


def test_census_columns_are_numbers_and_categories_and_none_is_hidden():
    file = read("data/income94/items.csv")
    assert sorted(field.kind for field in file.new_fields) == ["category"] * 8 + ["number"] * 6
    assert file.notes == []


def test_real_messages_keep_their_ids():
    name = "data/sms_spam/items.csv"
    assert [record.id for record in read(name)] == [r["id"] for r in read_rows(shared_path(name))]


@pytest.mark.parametrize(
    ("name", "label_column", "count", "classes", "shown"),
    [
        ("ground-truth.jsonl", "verdict", 80, "0 1", "source"),
        ("ground-truth.manifest", "verdict", 3, "0 1", "source"),
        ("toloka-golden.tsv", "OUTPUT:result", 18, "NO UNK YES", "INPUT:text"),
        ("ground-truth.manifest", None, 3, "", "source"),
        ("toloka-golden.tsv", None, 18, "", "INPUT:text"),
        ("hf-train.parquet", "label", 4, "ok scam", "text"),
        ("hf-unlabeled-minus-one.parquet", "label", 6, "ok scam", "text"),
        ("hf-imagefolder", None, 4, "ok scam", "image"),
        ("binary-column.parquet", None, 2, "", "text"),
        ("one-text-a-line.txt", None, 4, "", "text"),
        ("one-text-a-line-commas.txt", None, 3, "", "text"),
        ("hidden-column.xlsx", "label", 6, "ok scam", "text share"),
    ],
)
def test_other_tools_items_give_their_classes_and_show_no_answer(
    name, label_column, count, classes, shown
):
    file = read(f"inputs/other-tools/{name}", (), label_column=label_column)
    assert (len(contents(file)), file.new_classes) == (count, classes.split())
    assert [each.name for each in file.new_fields if each.shown or each.used] == shown.split()
