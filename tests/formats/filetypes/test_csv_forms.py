import random

import pytest

from labels.formats import BadFile, decode_data
from labels.formats.limits import BLOCK_ROWS, MAX_COLUMNS, MAX_ROW_CHARACTERS
from tests.formats.reading import read_items

CLEAN = (
    'id,note,price,label\nk1,"Déjà payé, merci beaucoup",7.50,ok\nk2,Send 90 € now,1200.5,scam\n'
)
RECORDS = [
    ("k1", '{"note":"Déjà payé, merci beaucoup","price":7.50}', "ok", 0),
    ("k2", '{"note":"Send 90 € now","price":1200.5}', "scam", 0),
]
SEMICOLONS = (
    "ID;note;price; Label\nk1;Déjà payé, merci beaucoup;7,50;OK\nk2;Send 90 € now;1.200,5; Scam\n"
)
FORMS = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n \n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "title": "Payments, March\n" + CLEAN,
    "spaces": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "repeated header": CLEAN.replace("k2", "id,note,price,label\nk2"),
    "semicolons": SEMICOLONS,
    "padded title": "Payments;;;\n;;;\n" + SEMICOLONS,
    "declared separator": "sep=;\n" + SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_reads_the_same_however_it_was_saved(items, form):
    file = items(FORMS[form], label_column="label", classes=["ok", "scam"])
    assert [record[1:] for record in file] == RECORDS
    assert [(field.name, field.kind) for field in file.new_fields] == [
        ("note", "text"),
        ("price", "number"),
    ]


def test_rows_are_numbered_as_lines_of_the_file(items):
    file = items('A title\n\nid,text\n1,"two\nlines"\n\n2,next\n')
    assert [record.row for record in file] == [4, 7]
    assert "Row 3 is the header" in file.notes[0]


def test_a_title_is_skipped_above_a_header_with_no_known_name(items):
    file = items("Tickets of March\nsubject;team\nprinter jam;it\nlate pay;hr\n")
    assert [field.name for field in file.new_fields] == ["subject", "team"]


def test_a_one_column_file_keeps_its_header_and_its_semicolons(items, refusal):
    assert [r.data for r in items("text\na;b\nc;d\n")] == ['{"text":"a;b"}', '{"text":"c;d"}']
    assert "Row 2: has 2 cells" in refusal("text\nhello, you\nbye, you\n")


@pytest.mark.parametrize("late", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_far_into_the_file(items, late):
    rows = "".join(f"{index},{'plain words ' * 30}\n" for index in range(1000))
    *_, last = items(f"id,text\n{rows}z,un café au lait\n".encode(late))
    assert decode_data(last.data) == {"text": "un café au lait"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_long_file_is_not_judged_on_half_a_character(items, encoding):
    rows = "".join(f"r{index},{'请明天再来开会😊' * 40}\n" for index in range(1000))
    assert items(f"id,text\n{rows}".encode(encoding)).count == 1000


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Proszę zapłacić zaliczkę jeszcze dziś"),
        ("cp1250", "Přijdu si pro kolo ve čtvrtek večer"),
        ("iso8859-2", "Proszę zapłacić zaliczkę jeszcze dziś"),
        ("cp1251", "Переведите деньги до просмотра"),
        ("cp1253", "Στείλτε πρώτα την προκαταβολή"),
        ("cp1254", "Önce parayı gönder, sonra ışığı aç"),
        ("gbk", "恭喜你中奖了，请点击链接领取奖品"),
        ("cp932", "自転車はまだ売っていますか"),
        ("utf-16", "上上 😊"),
        *(("cp1252", text) for text in ("Zoë", "Müller", "£5", "it’s “new”", "São João", "Søren")),
    ],
)
@pytest.mark.parametrize("english_rows", [0, 300])
def test_the_text_shows_its_encoding(items, encoding, text, english_rows):
    rows = "".join(f"r{index},Is the kayak still for sale\n" for index in range(english_rows))
    *_, last = items(f'id,text\n{rows}z,"{text}"\n'.encode(encoding))
    assert decode_data(last.data) == {"text": text}


def test_an_encoding_that_is_not_clear_must_be_named(items, refusal):
    content = "id,text\n1,Łukasz\n2,Gdańsk\n".encode("cp1250")
    assert "--encoding" in refusal(content)
    assert "--encoding" in refusal(bytes(range(256)))
    assert "--encoding" in refusal(CLEAN.encode() + "k3,café,1,ok\n".encode("cp1252"))
    assert "Gdańsk" in list(items(content, encoding="cp1250"))[1].data
    assert "Row 2: the file's encoding is not utf-8" in refusal(content, encoding="utf-8")
    assert "no encoding called 'klingon'" in refusal(content, encoding="klingon")


def test_reading_as_windows_1252_is_said(items):
    assert "Windows-1252" in items(FORMS["windows-1252"]).notes[0]


def test_a_nul_is_replaced_and_noted(items):
    file = items("id,text\n1,a\0b\n")
    assert [record.data for record in file] == ['{"text":"a\ufffdb"}']
    assert "U+FFFD, first in row 2" in file.notes[0]


def test_a_row_of_totals_is_pointed_out(items):
    assert "Row 4 looks like a row of totals" in items("id,n\na,1\nb,2\nTotal,3\n").notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,text\n1,a\n2,"open\n3,c\n', "Row 3: a quote opens here"),
        ('id,text\n1,"open\n2,"b"\n', "Row 2: a quote opens here"),
        ("id,text\n1,a,b\n2,c\n", "Row 2: has 3 cells, but the header has 2"),
        ("id,text,\n1,a,b\n2,c,\n", "Row 2: has 3 cells, but the header has 2"),
        ("id,text,n\n1,a,2\n2,b\n", "Row 3: has 2 cells, but the header has 3"),
        ("id,text, Text\n1,a,b\n", "two columns have this name"),
        ("1,hello\n2,bye\n", "Row 1: this looks like data"),
        ("ham\thello you\nspam\twin now\nham\tbye\n", "Row 1: this looks like data"),
        ('{"id": 1}\n', ".jsonl"),
        ("id,text\n1,a\n".encode("utf-16-le"), "--encoding"),
        ("\n\n", "empty"),
        ("id,text\n", "no items"),
        (f"id,{'n' * 151}\n1,a\n", "150 characters"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(refusal, content, message):
    assert message in refusal(content)


def test_limits_are_above_an_image_and_refuse_beyond(items, refusal):
    assert items(f"id,text\n1,{'a' * 1_000_000}\n").count == 1
    assert "Row 2: a row may have" in refusal(f"id,text\n1,{'a' * MAX_ROW_CHARACTERS}\n")
    endless = 'id,text\n1,"' + ("a" * 100_000 + "\n") * 170
    assert "Row 2: a row may have" in refusal(endless)
    assert "10,000 columns" in refusal(",".join(f"c{n}" for n in range(MAX_COLUMNS + 1)))


def test_faults_in_later_blocks_are_found_before_any_item_is_given(refusal):
    rows = "".join(f"r{index},a\n" for index in range(2 * BLOCK_ROWS))
    message = refusal(f"id,text\n{rows}r0,b\n")
    assert message == f"Row {2 * BLOCK_ROWS + 2}, column 'id': the id 'r0' is already in row 2."


def test_an_unknown_ending_or_a_missing_file_is_refused(refusal, tmp_path):
    assert ".csv, .json, .jsonl, .parquet, .xlsx" in refusal("id\n1\n", "items.pdf")
    with pytest.raises(BadFile, match="There is no file"):
        read_items(tmp_path / "gone.csv")


def test_sound_utf_8_is_never_taken_for_windows_1252(items):
    rng = random.Random(0)
    for _ in range(300):
        text = "x" + "".join(rng.choices("abc.é€😀中文Ωжاب–ß!@#", k=rng.randint(1, 20)))
        (record,) = items(f"id,text\n1,{text}\n")
        assert decode_data(record.data) == {"text": text}


@pytest.mark.parametrize("texts", [['"Hi she said', "fine", 'bye"'], ['"Hi" she said', '"Yes"']])
def test_quotes_are_plain_characters_where_a_tab_separated_file_uses_them_so(items, texts):
    lines = "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert [decode_data(each.data)["t"] for each in items(f"id\tt\n{lines}", "a.tsv")] == texts
    (quoted,) = items('id\tt\n1\t"two\nlines, ""a"""\n', "a.tsv")
    assert decode_data(quoted.data)["t"] == 'two\nlines, "a"'
