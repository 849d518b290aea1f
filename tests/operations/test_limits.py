"""Past each limit, the reader refuses in a sentence, with 1 GB to do it in."""

import base64
import gzip
import io
import json
import resource
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from tests.samples import write_zip

pytestmark = pytest.mark.one_database

READ = """
import sys
from pathlib import Path
from labels.formats import BadFile, FileOptions, ItemFile, open_table
for name in sys.argv[1:]:
    options = FileOptions(label_column="label" if "classes" in name else None)
    try:
        print(name, ItemFile(open_table(Path(name), options), options, fields={}, classes=[]).count)
    except BadFile as fault:
        print(name, str(fault).partition("\\n")[0])
"""


def huge_picture():
    Image.new("1", (8000, 8000)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def workbook_with_one_huge_cell(path):
    book = openpyxl.Workbook()
    book.active.append([1])
    book.save(sound := io.BytesIO())
    parts = {name: zipfile.ZipFile(sound).read(name) for name in zipfile.ZipFile(sound).namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    write_zip(path, parts | {sheet: parts[sheet].replace(b"<v>1", b"<v>" + b"1" * 20_000_000)})


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_each_limit_of_a_file(tmp_path):
    uri = b"data:image/png;base64," + base64.b64encode(huge_picture())
    choice = {"type": "choices", "value": {"choices": ["ok"]}}
    answers = [{"result": [{"from_name": n, **choice}]} for n in range(20_000)]
    tasks = [{"data": {"text": "a"}, "annotations": answers}]
    files = {
        "unpacked.csv.gz": (gzip.compress(b"a\n" * 500_000) * 2000, "over 200 times"),
        "row.csv": (b"t\n" + b"x" * 17_000_000, "a row may have"),
        "row.json": (b'[{"t": "' + b"x" * 17_000_000, "a row may have"),
        "nesting.jsonl": (b'{"t":' + b"[" * 1_000_000, "nested 50 deep"),
        "fields.csv": (
            b"\n".join([b",".join(b"%c%d" % (c, n) for n in range(20_000)) for c in b"ab"]),
            "10,000 columns",
        ),
        "questions.json": (json.dumps(tasks).encode(), "200 questions"),
        "classes.csv": (b"label\n" + b"".join(b"c%d\n" % n for n in range(5000)), "1,000 classes"),
        "pixels.csv": (b't\n"' + uri + b'"', "50,000,000 pixels"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    write_zip(tmp_path / "pixels.zip", {"a.png": huge_picture()})
    workbook_with_one_huge_cell(tmp_path / "row.xlsx")
    repeated = pa.DictionaryArray.from_arrays([0] * 5000, ["x" * 1_000_000])
    pq.write_table(pa.table({"t": repeated}), tmp_path / "unpacked.parquet", store_schema=False)
    expected = {name: cause for name, (_, cause) in files.items()}
    expected |= {
        "pixels.zip": "pixels",
        "row.xlsx": "row may have",
        "unpacked.parquet": "over 200 times",
    }

    printed = subprocess.check_output(
        [sys.executable, "-c", READ, *expected],
        cwd=tmp_path,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )
    for line, cause in zip(printed.splitlines(), expected.values(), strict=True):
        assert cause in line
