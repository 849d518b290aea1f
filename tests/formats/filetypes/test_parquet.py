import base64
import datetime
import gzip
import io
import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

from labels.formats import write_rows
from labels.formats.values import RawNumber
from tests.formats.reading import contents
from tests.samples import picture


def parquet(features=None, **columns):
    metadata = features and {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(pa.table(columns, metadata=metadata), file := io.BytesIO())
    return file.getvalue()


def test_each_type_arrives_as_people_would_write_it(items):
    content = parquet(
        id=[7.0, None, 8.0],
        f32=pa.array([0.1, None, float("nan")], pa.float32()),
        price=[Decimal("1.50"), None, None],
        at=pa.array([datetime.datetime(2024, 1, 2, 3, 4), None, None], pa.timestamp("ns")),
        kind=pa.array(["a\0", None, "b"]).dictionary_encode(),
        deep=[{"k": [1]}, None, None],
    )
    for file in (items(content, "a.parquet"), items(gzip.compress(content), "a.parquet.gz")):
        assert [record[:3] for record in file] == [
            (
                1,
                "7",
                '{"at":"2024-01-02 03:04:00","deep":{"k":[1]},"f32":0.1,"kind":"a�","price":1.50}',
            ),
            (3, "8", '{"kind":"b"}'),
        ]


def test_images_embeddings_and_a_pandas_index_get_their_kinds(items):
    content = parquet(
        image=[{"bytes": picture(), "path": "scam/1.png"}],
        vector=pa.array([[0.1] * 8], pa.list_(pa.float32(), 8)),
        __index_level_0__=[5],
    )
    file = items(content, "a.parquet")
    kinds = [(each.kind, each.shown) for each in file.new_fields]
    assert kinds == [("image", True), ("embedding", False), ("number", False)]
    assert '"vector":[0.1,0.1,' in next(iter(file)).data


def test_hugging_face_codes_become_their_classes(items, refusal):
    classes = {"_type": "ClassLabel", "names": ["scam", "NA", "ok"]}
    features = {"y": classes, "tags": {"_type": "List", "feature": classes}, "by": {"c": classes}}
    content = parquet(features, id=[1, 2], y=[0, -1], tags=[[2, 1], None], by=[None, {"c": 2}])
    file = items(content, "a.parquet", label_column="y")
    assert file.new_classes == ["NA", "ok", "scam"]
    assert contents(file) == [
        ("1", {"tags": ["ok", "NA"]}, "scam"),
        ("2", {"by": {"c": "ok"}}, None),
    ]
    coded = items(content, "a.parquet", label_column="y", classes=["0", "1", "2"])
    assert [record.label for record in coded] == ["0", None]
    assert "Row 1, column 'y': 3 is no class's code" in refusal(parquet(features, y=[3]), "a.pq")


def test_bytes_that_are_no_image_are_kept_out_of_sight(items):
    file = items(parquet(id=[1], text=[b"caf\xc3\xa9"], sound=[{"wav": b"\xff\0"}]), "a.parquet")
    sound = {"wav": base64.b64encode(b"\xff\0").decode()}
    assert contents(file) == [("1", {"text": "café", "sound": sound}, None)]
    assert [(each.shown, each.used) for each in file.new_fields] == [(True, True), (False, False)]


def test_faults_name_the_row_and_the_column(refusal):
    assert "Row 2, column 'blob': not a whole image" in refusal(
        parquet(blob=[b"a", picture()[:-20]]), "a.pq"
    )
    whole = parquet(id=list(map(str, range(500))))
    for content in (b"id\n1\n", whole[:-9], whole[:20] + bytes(200) + whole[220:]):
        assert "damaged, or not Parquet" in refusal(content, "a.parquet")


def test_a_column_gets_the_plainest_type_that_is_exact():
    columns = {
        "whole": ([2**62, None], pa.int64()),
        "mixed": ([1, RawNumber("2.5")], pa.float64()),
        "round": ([10**20, RawNumber("2.5")], pa.float64()),
        "vector": ([[10**16, RawNumber("0.5")], None], pa.list_(pa.float64())),
        "huge": ([2**64, 1], pa.json_()),
        "fine": ([RawNumber("0.1234567890123456789"), 1], pa.json_()),
        "stray": ([1, "unknown"], pa.json_()),
        "confidence": ([None, None], pa.float64()),
    }
    rows = zip(*(cells for cells, _ in columns.values()), strict=True)
    table = pq.read_table(io.BytesIO(b"".join(write_rows("parquet", list(columns), rows))))
    assert table.schema.types == [kind for _, kind in columns.values()]
