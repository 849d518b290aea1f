"""The formats, and which one a file's name asks for."""

from collections.abc import Iterable, Iterator, Sequence
from pkgutil import resolve_name
from typing import NamedTuple, cast

from labels.errors import Invalid
from labels.formats.export import LabelRow
from labels.formats.faults import BadFile, quote
from labels.formats.options import FileOptions
from labels.formats.source import Source
from labels.formats.table import Table


class Writer(NamedTuple):
    module: str
    """It has `write_labels` and `write_rows`."""
    endings: tuple[str, ...]
    media_type: str


# By name, so that a format's library loads only when a file needs it.
READERS = {
    (".csv", ".tsv", ".txt"): "csv_format:CsvTable",
    (".json",): "json_format:JsonListTable",
    (".jsonl", ".ndjson"): "jsonl_format:read",
    (".parquet", ".pq", ".parquet.gzip"): "parquet_format:ParquetTable",
    (".xlsx", ".xlsm"): "xlsx_format:XlsxTable",
}
WRITERS = {
    "csv": Writer("csv_format", (".csv",), "text/csv"),
    "jsonl": Writer("jsonl_format", (".jsonl", ".ndjson"), "application/x-ndjson"),
    "parquet": Writer("parquet_writer", (".parquet",), "application/vnd.apache.parquet"),
    "xlsx": Writer(
        "xlsx_writer",
        (".xlsx",),
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ),
}
TABLE_ENDINGS = tuple(ending for endings in READERS for ending in endings)


def read_table(source: Source, options: FileOptions) -> Table:
    for endings, reader in READERS.items():
        if source.ends_with(*endings):
            return cast(Table, resolve_name(f"labels.formats.{reader}")(source.unpacked(), options))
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
    return _write(format, "write_labels", field_names, rows)


def write_rows(
    format: str, names: Sequence[str], rows: Iterable[Sequence[object]]
) -> Iterator[bytes]:
    return _write(format, "write_rows", names, rows)


def _write(format: str, function: str, *arguments: object) -> Iterator[bytes]:
    write = resolve_name(f"labels.formats.{WRITERS[format].module}:{function}")
    return cast("Iterator[bytes]", write(*arguments))
