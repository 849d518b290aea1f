"""The formats, and which one a file's name asks for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from labels.errors import Invalid
from labels.formats.export_columns import LabelRow
from labels.formats.faults import BadFile, quote
from labels.formats.options import FileOptions
from labels.formats.source import FileSource
from labels.formats.tables.table import Table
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


class WriterModule(Protocol):
    def write_labels(
        self, field_names: Sequence[str], rows: Iterable[LabelRow]
    ) -> Iterator[bytes]: ...

    def write_rows(
        self, names: Sequence[str], rows: Iterable[Sequence[object]]
    ) -> Iterator[bytes]: ...


class Writer(NamedTuple):
    load: Callable[[], WriterModule]
    endings: tuple[str, ...]
    media_type: str


PARQUET_ENDINGS = (".parquet", ".pq", ".parquet.gzip")
WORKBOOK_ENDINGS = (".xlsx", ".xlsm")
# Each is in a lambda, so that a format's library loads only when a file needs it.
READERS: dict[tuple[str, ...], Callable[[], Callable[[FileSource, FileOptions], Table]]] = {
    (".csv", ".tsv"): lambda: csv_format.CsvTable,
    (".json",): lambda: json_format.JsonListTable,
    (".jsonl", ".ndjson", ".manifest"): lambda: jsonl_format.read,
    PARQUET_ENDINGS: lambda: parquet_format.ParquetTable,
    WORKBOOK_ENDINGS: lambda: xlsx_format.XlsxTable,
    (".txt",): lambda: lines_format.read,
}
WRITERS = {
    "csv": Writer(lambda: csv_format, (".csv",), "text/csv"),
    "jsonl": Writer(lambda: jsonl_format, (".jsonl", ".ndjson"), "application/x-ndjson"),
    "parquet": Writer(lambda: parquet_writer, (".parquet",), "application/vnd.apache.parquet"),
    "xlsx": Writer(
        lambda: xlsx_writer,
        (".xlsx",),
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ),
}
TABLE_ENDINGS = tuple(ending for endings in READERS for ending in endings)


def read_table(source: FileSource, options: FileOptions) -> Table:
    for endings, load_reader in READERS.items():
        if source.ends_with(*endings):
            return load_reader()(source.unpacked(), options)
    choices = ", ".join([*(endings[0] for endings in READERS), ".tsv", ".zip", ".npy"])
    raise BadFile(f"{quote(source.name)} cannot be imported. Save it as one of: {choices}.")


def export_format(file_name: str) -> str:
    for name, writer in WRITERS.items():
        if file_name.lower().endswith(writer.endings):
            return name
    choices = ", ".join(writer.endings[0] for writer in WRITERS.values())
    raise Invalid(f"{quote(file_name)} names no export format. End it with one of: {choices}.")


def write_labels(
    format: str, field_names: Sequence[str], rows: Iterable[LabelRow]
) -> Iterator[bytes]:
    return WRITERS[format].load().write_labels(field_names, rows)


def write_rows(
    format: str, names: Sequence[str], rows: Iterable[Sequence[object]]
) -> Iterator[bytes]:
    return WRITERS[format].load().write_rows(names, rows)
