from tests.formats.reading import read_items, read_reviews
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
