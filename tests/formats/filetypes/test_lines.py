import pytest

from tests.formats.reading import contents, read_items
from tests.samples import write_zip


@pytest.mark.parametrize(
    "lines",
    [
        ["Is it for sale", "Wire it first", "Wire it first"],
        ["Hello, is it for sale", "Thanks, see you"],
        ["Fine", "Yes,no,maybe", '"Hi," she said', 'a 5" nail; or two'],
        ["12", "Only one of them has\ta tab", "Bye"],
        ["Hello, you"],
        ["It costs 1,200", "Send 2,500", "Or else 3,100"],
        ["It costs 1,200 now", "Send 2,500 first"],
        ["你好,请问自行车还在卖吗", "谢谢,周日见"],
    ],
)
def test_each_line_of_a_text_file_is_an_item(items, lines):
    file = items("\r\n\r\n".join(lines).encode("utf-8-sig"), "a.txt")
    assert [data for _, data, _ in contents(file)] == [{"text": line} for line in lines]
    assert [(each.kind, each.shown) for each in file.new_fields] == [("text", True)]


@pytest.mark.parametrize(
    "content",
    [
        "id, text\n1, a\n",
        "text\nhello\n",
        "subject\tteam\nprinter jam\tit\n",
        "subject,team\nprinter jam,it\n",
        "name, age, city\nAnn, 30, Oslo\nBo, 41, Rome\n",
        "Tickets of March\nsubject;team\nprinter jam;it\nlate pay;hr\n",
        "Tickets, March\n\nid,team,age\n1,it,3\n",
    ],
)
def test_a_table_may_end_in_txt(items, content):
    assert list(items(content, "a.txt")) == list(items(content, "a.csv"))


def test_a_text_file_may_be_zipped(tmp_path):
    assert read_items(write_zip(tmp_path / "a.zip", {"a.txt": "One\nTwo"})).count == 2
