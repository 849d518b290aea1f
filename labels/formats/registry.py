"""The formats, and which one a file's name asks for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched
from typing import NamedTuple

from labels.errors import Invalid
from labels.formats.blocks import RowBlocks, in_blocks
from labels.formats.export_columns import PROVENANCE, LabelRow, column_for
from labels.formats.faults import BadFile, quote
from labels.formats.limits import BLOCK_ROWS
from labels.formats.options import FileOptions
from labels.formats.source import FileSource
from labels.formats.tables.table import Table
from labels.formats.values import decode_literals
lazy from labels.formats.filetypes import (
    csv_format,
    json_format,
    jsonl_format,
    lines_format,
    parquet_format,
    parquet_writer,
    xlsx_format,
    xlsx_writer,
)

type Reader = Callable[[FileSource, FileOptions, Sequence[str]], Table]


class Writer(NamedTuple):
    load: Callable[[], Callable[[Sequence[str], RowBlocks], Iterator[bytes]]]
    endings: tuple[str, ...]
    media_type: str


PARQUET_ENDINGS = (".parquet", ".pq", ".parquet.gzip")
WORKBOOK_ENDINGS = (".xlsx", ".xlsm")
_PARQUET_TYPE = "application/vnd.apache.parquet"
_WORKBOOK_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# Each is in a lambda, so that a format's library loads only when a file needs it.
READERS: dict[tuple[str, ...], Callable[[], Reader]] = {
    (".csv", ".tsv"): lambda: csv_format.CsvTable,
    (".json",): lambda: json_format.JsonListTable,
    (".jsonl", ".ndjson", ".manifest"): lambda: jsonl_format.read,
    PARQUET_ENDINGS: lambda: parquet_format.ParquetTable,
    WORKBOOK_ENDINGS: lambda: xlsx_format.XlsxTable,
    (".txt",): lambda: lines_format.read,
}
WRITERS = {
    "csv": Writer(lambda: csv_format.write, (".csv",), "text/csv"),
    "jsonl": Writer(lambda: jsonl_format.write, (".jsonl", ".ndjson"), "application/x-ndjson"),
    "parquet": Writer(lambda: parquet_writer.write, (".parquet",), _PARQUET_TYPE),
    "xlsx": Writer(lambda: xlsx_writer.write, (".xlsx",), _WORKBOOK_TYPE),
}
TABLE_ENDINGS = tuple(ending for endings in READERS for ending in endings)


def read_table(source: FileSource, options: FileOptions, classes: Sequence[str]) -> Table:
    for endings, load_reader in READERS.items():
        if source.ends_with(*endings):
            return load_reader()(source.unpacked(), options, classes)
    choices = ", ".join([*(endings[0] for endings in READERS), ".tsv", ".zip", ".npy"])
    raise BadFile(f"{quote(source.name)} cannot be imported. Save it as one of: {choices}.")


def export_format(file_name: str) -> str:
    for name, writer in WRITERS.items():
        if file_name.lower().endswith(writer.endings):
            return name
    choices = ", ".join(writer.endings[0] for writer in WRITERS.values())
    raise Invalid(f"{quote(file_name)} names no export format. End it with one of: {choices}.")


def write_labels(format: str, fields: Sequence[str], rows: Iterable[LabelRow]) -> Iterator[bytes]:
    """Write each field as a column of its own, or in JSON Lines all of them under `data`."""
    if format == "jsonl":
        return jsonl_format.write_labels(rows)
    blocks = (
        ((*row[:-1], *map(decode_literals(row.data).get, fields)) for row in block)
        for block in in_blocks(rows)
    )
    return WRITERS[format].load()([*PROVENANCE, *map(column_for, fields)], blocks)


def write_rows(
    format: str, names: Sequence[str], rows: Iterable[Sequence[object]]
) -> Iterator[bytes]:
    return WRITERS[format].load()(names, batched(rows, BLOCK_ROWS))
