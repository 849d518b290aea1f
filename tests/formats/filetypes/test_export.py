import csv
import io
import json
import re
import tempfile
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice, repeat
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labels.errors import Invalid
from labels.formats import (
    LabelRow,
    decode_data,
    decode_floats,
    display,
    encode_json,
    export_format,
    write_labels,
)
from labels.rules.enums import FieldKind, State, name_key
from tests.formats.reading import read_items

ROW = LabelRow("a", "ok", State.FINAL, "gate", 1, 0.9, False, None, None, None, None, "{}")
DATA = '{"label":"x","n":-1.50,"text":"=1+1"}'


def export(format, names, rows):
    return b"".join(write_labels(format, names, rows)).decode()


def test_csv_has_the_provenance_and_then_the_fields():
    assert export("csv", ["text", "n", "label", "gap"], [ROW._replace(data=DATA)]).split() == [
        "id,label,state,source,reviews,confidence,flagged,suspicion,given,proposed,verdict,"
        "text,n,data.label,gap",
        "a,ok,final,gate,1,0.9,false,,,,,'=1+1,-1.50,x,",
    ]


def test_jsonl_has_the_fields_as_stored():
    line = export("jsonl", ["text"], [ROW._replace(data=DATA)])
    assert line.endswith(f'"data":{DATA}}}\n')
    assert json.loads(line) == ROW._asdict() | {"data": json.loads(DATA)}


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_starts_before_its_rows_end(format):
    assert all(islice(write_labels(format, [], repeat(ROW)), 3))


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_gives_labels_only_when_asked(items, format):
    text = export(format, ["label", "n", "text"], [ROW._replace(data=DATA)])
    assert [r[1:4] for r in items(text, f"a.{format}")] == [("a", DATA, None)]
    assert [r[1:4] for r in items(text, f"a.{format}", label_column="label")] == [("a", DATA, "ok")]


def test_apostrophes_in_other_peoples_files_are_kept(items):
    assert [record[1:3] for record in items("id,t\n'@a,'=b\n")] == [("'@a", '{"t":"\'=b"}')]


def test_the_format_follows_the_file_name():
    assert (export_format("a.b.CSV"), export_format("a.jsonl")) == ("csv", "jsonl")
    with pytest.raises(Invalid, match=r"\.csv, \.jsonl"):
        export_format("labels.pdf")


def test_values_keep_every_digit_until_training():
    data = '{"big":123456789012345678901234567890,"deep":{"a":["é",0.10]},"small":1e-8}'
    values = decode_data(data)
    assert list(map(display, [*values.values(), None, True])) == [
        "123456789012345678901234567890",
        '{"a":["é",0.10]}',
        "0.00000001",
        "",
        "true",
    ]
    assert decode_floats('{"a":0.10,"b":1e999}') == {"a": 0.1, "b": None}


def test_replies_may_hold_decimals_times_and_subclasses_of_str():
    class Message(str):
        pass

    reply = [Decimal("1.50"), datetime(2020, 1, 2, tzinfo=UTC), Message("no")]
    assert encode_json(reply) == b'[1.50,"2020-01-02T00:00:00Z","no"]'


characters = st.sampled_from("=+-@'\"\t\r\n ,;15a") | st.characters(
    codec="utf-8", exclude_characters="\0"
)
texts = st.text(characters, min_size=1, max_size=8).filter(str.strip)
names = texts.map(str.strip) | st.sampled_from(["id", "Label", "data", "data.id", "data.x"])
numbers = st.integers() | st.decimals(-1000, 1000, places=3).filter(bool)


@st.composite
def projects(draw):
    kinds = st.sampled_from([FieldKind.TEXT, FieldKind.NUMBER])
    fields = {name: draw(kinds) for name in draw(st.lists(names, max_size=4, unique_by=name_key))}
    values = {name: texts if kind == "text" else numbers for name, kind in fields.items()}
    data = st.fixed_dictionaries({}, optional=values)
    return fields, draw(st.dictionaries(texts, data, min_size=1, max_size=4))


def export_project(format, fields, content):
    rows = [ROW._replace(id=key, data=encode_json(data).decode()) for key, data in content.items()]
    return export(format, list(fields), rows)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@settings(derandomize=True, deadline=None, database=None)
@given(projects())
def test_an_export_imports_as_the_same_items(format, project):
    fields, content = project
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"labels.{format}")
        path.write_bytes(export_project(format, fields, content).encode())
        file = read_items(path, encoding="utf-8", fields=fields)
        assert {record.id: decode_data(record.data) for record in file} == content
        assert file.new_fields == []


@settings(derandomize=True, deadline=None, database=None)
@given(projects())
def test_no_exported_cell_runs_as_a_formula(project):
    for row in csv.reader(io.StringIO(export_project("csv", *project), newline="")):
        for cell in row:
            assert not re.match(r"[\t\r]|\s*[-=+@]", cell) or re.fullmatch(r"-[\d.]+", cell)
