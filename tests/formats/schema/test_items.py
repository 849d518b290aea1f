import pytest

from labels.formats.schema.items import NewField
from labels.formats.values import agrees_with
from labels.rules.enums import FieldKind


def test_ids_are_kept_as_typed(items):
    ids = ["01", "1", "1.0", "2e3", " pad ", "null", "a/b c", "A", "a", "9" * 30]
    assert [record.id for record in items("id\n" + "\n".join(ids))] == ids


def test_several_faults_are_named_at_once_in_order(refusal):
    content = f"id,y\na,ok\nb,spam\n,ok\na,ok\n{'x' * 256},ok\n"
    assert refusal(content, label_column="y", classes=["ok", "scam"]).splitlines() == [
        "Row 3, column 'y': 'spam' is not a class. The classes are 'ok', 'scam'.",
        "Row 4, column 'id': the id is empty.",
        "Row 5, column 'id': the id 'a' is already in row 2.",
        "Row 6, column 'id': an id may have 255 characters.",
    ]


def test_a_flood_of_faults_is_cut_short(refusal):
    lines = refusal("id\n" + "a\n" * 500).splitlines()
    assert (len(lines), lines[-1]) == (11, "There are more faults than these.")


@pytest.mark.parametrize("option", ["id_column", "label_column", "priority_column"])
@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "id,t\n1,a"), ("a.jsonl", '{"id": 1, "t": "a"}')]
)
def test_an_absent_column_is_refused_with_the_columns(refusal, option, name, content):
    assert (
        refusal(content, name, **{option: "x"}) == "The file has no column 'x'. It has 'id', 't'."
    )


def test_one_column_cannot_have_two_roles(refusal):
    assert "of their own" in refusal("k,t\n1,a", id_column="k", label_column="K")


def test_ids_made_from_content_are_stable_and_distinct(items):
    ids = [record.id for record in items("t,n\na,1\nb,2\na,1\n")]
    assert len(set(ids)) == 3
    fields = {"t": FieldKind.TEXT, "n": FieldKind.CATEGORY}
    again = items("N;T\n2;b\n1;a\n1;a\n", fields=fields)
    assert [record.id for record in again] == [ids[1], ids[0], ids[2]]


def test_labels_name_the_classes_of_a_project_that_has_none(items):
    file = items("id,y\n1,null\n2, N/A\n3,n/a\n4,\n5,0\n6,None\n", label_column="Y")
    assert file.new_classes == ["0", "N/A", "None", "null"]
    assert [record.label for record in file] == ["null", "N/A", "N/A", None, "0", "None"]


@pytest.mark.parametrize("gap", ["NA", "NaN", "nan", "<NA>", "#N/A", "#REF!", "#NV"])
def test_what_tools_write_for_a_gap_is_no_label_unless_it_is_a_class(items, gap):
    content = f"id,y\n1,ok\n2,{gap}\n"
    for classes, label in [((), None), (["ok"], None), (["ok", gap], gap)]:
        file = items(content, label_column="y", classes=classes)
        assert [record.label for record in file] == ["ok", label]
        assert any(f"'{gap}' was read as empty" in note for note in file.notes) == (not label)


def test_labels_cannot_name_endless_classes(items, refusal):
    def content(count):
        return "id,y\n" + "".join(f"{index},c{index}\n" for index in range(count))

    assert len(items(content(1000), label_column="y").new_classes) == 1000
    assert "Row 1002, column 'y'" in refusal(content(1001), label_column="y")
    assert "150 characters" in refusal(f"id,y\n1,{'c' * 151}", label_column="y")


def test_priorities_are_whole_numbers(items, refusal):
    file = items("id,p\na,5\nb,\nc,-2\nd,3.0\ne,2147483647\n", priority_column="p")
    assert [record.priority for record in file] == [5, 0, -2, 3, 2**31 - 1]
    assert file.new_fields == []
    for cell in ("1.5", "high", "2147483648", "1.000"):
        assert f"Row 2, column 'p': '{cell}'" in refusal(f"id,p\na,{cell}", priority_column="p")


def test_columns_take_the_spelling_and_kind_of_existing_fields(items):
    fields = {"Zip": FieldKind.CATEGORY, "Age": FieldKind.NUMBER}
    file = items("id, zip ,AGE\na,10115,old\nb,,31\n", fields=fields)
    assert [record.data for record in file] == ['{"Age":"old","Zip":"10115"}', '{"Age":31}']
    assert file.new_fields == []
    assert "first 'old' in row 2" in file.notes[0]


def test_a_second_import_gives_the_agrees_with(items):
    content = 'id;n;c;z;e\na;1.250;x;01;[1, 2,3,4,5,6,7,8]\nb;2,5;3;12;\nc;NA;"";;\n'
    first = items(content)
    second = items(content, fields={field.name: field.kind for field in first.new_fields})
    assert list(second) == list(first)


def test_data_is_the_same_after_a_change_of_kind():
    assert agrees_with('{"n":1.50}', '{"n":"1.50"}')
    assert not agrees_with('{"n":1.50}', '{"n":1.51}')


def test_probabilities_are_used_and_never_shown_even_in_a_later_import(items):
    content = "id,y,P_ok,p_scam,p_other\na,ok,0.9,1e-1,3\nb,scam,,1,4\n"
    file = items(content, label_column="y", probabilities="p_", fields={"t": FieldKind.TEXT})
    assert file.new_fields == [
        NewField("p_ok", FieldKind.PROBABILITY, shown=False, used=True),
        NewField("p_scam", FieldKind.PROBABILITY, shown=False, used=True),
        NewField("p_other", FieldKind.NUMBER, shown=False, used=False),
    ]
    assert "never shown" in file.notes[0]
    assert "'p_other' was not in the earlier imports" in file.notes[1]


@pytest.mark.parametrize(
    ("content", "classes", "message"),
    [
        ("id,pa\n1,0.5", ["a", "b"], "no column 'pb'"),
        ("id,pa,pb\n1,0.5,50", ["a", "b"], "Row 2, column 'pb': '50' is not from 0 to 1"),
        ("id,pa,pb\n1,5%,0.5", ["a", "b"], "Row 2, column 'pa'"),
        ("id,pa,pb\n1,0.5,0.5", [], "needs classes"),
    ],
)
def test_bad_probabilities_are_refused(refusal, content, classes, message):
    assert message in refusal(content, classes=classes, probabilities="p")


def test_a_column_with_no_values_is_not_a_field(items):
    file = items("id,t,later\n1,a,\n")
    assert [field.name for field in file.new_fields] == ["t"]
    assert "'later'" in file.notes[0]
