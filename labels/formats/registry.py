"""The formats, and which one a file's name asks for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from labels.errors import Invalid
from labels.formats import csv_format, jsonl_format
from labels.formats.export import LabelRow
from labels.formats.faults import BadFile, quote
from labels.formats.options import FileOptions
from labels.formats.table import Table


class Format(NamedTuple):
    table: Callable[[Path, FileOptions], Table]
    reads: tuple[str, ...]
    write_labels: Callable[[Sequence[str], Iterable[LabelRow]], Iterator[bytes]]
    write_rows: Callable[[Sequence[str], Iterable[Sequence[object]]], Iterator[bytes]]
    writes: tuple[str, ...]


FORMATS = {
    "csv": Format(
        csv_format.CsvTable,
        (".csv", ".tsv", ".txt"),
        csv_format.write_labels,
        csv_format.write_rows,
        (".csv",),
    ),
    "jsonl": Format(
        jsonl_format.JsonlTable,
        (".jsonl", ".ndjson"),
        jsonl_format.write_labels,
        jsonl_format.write_rows,
        (".jsonl", ".ndjson"),
    ),
}


def open_table(path: Path, options: FileOptions) -> Table:
    for entry in FORMATS.values():
        if path.name.lower().removesuffix(".gz").endswith(entry.reads):
            return entry.table(path, options)
    choices = ", ".join(ending for entry in FORMATS.values() for ending in entry.reads)
    raise BadFile(f"{quote(path.name)} cannot be imported. Save it as one of: {choices}.")


def export_format(file_name: str) -> str:
    for name, entry in FORMATS.items():
        if file_name.lower().endswith(entry.writes):
            return name
    choices = ", ".join(ending for entry in FORMATS.values() for ending in entry.writes)
    raise Invalid(f"{quote(file_name)} names no export format. End it with one of: {choices}.")


def write_labels(
    format: str, field_names: Sequence[str], rows: Iterable[LabelRow]
) -> Iterator[bytes]:
    return FORMATS[format].write_labels(field_names, rows)


def write_rows(
    format: str, names: Sequence[str], rows: Iterable[Sequence[object]]
) -> Iterator[bytes]:
    return FORMATS[format].write_rows(names, rows)
