"""From whatever a user brings to a table: a file, another tool's export, a folder or a zip."""

import posixpath
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from labels.formats.bundles import files_in, is_folder
from labels.formats.faults import BadFile, listing, naming, quote
from labels.formats.filetypes.json_table import JsonTable
from labels.formats.images import pictures
from labels.formats.images.image_folder import Images, ImageTable
from labels.formats.images.split_tables import SplitTables
from labels.formats.options import FileOptions
from labels.formats.peers import argilla, crowds, doccano, judgments, label_studio, prodigy, sheet
from labels.formats.registry import PARQUET_ENDINGS, TABLE_ENDINGS, WORKBOOK_ENDINGS, read_table
from labels.formats.source import FileSource
from labels.formats.tables.record_table import Record
from labels.formats.tables.table import Table
lazy from labels.formats.filetypes.array_table import ArrayTable

# More tables than this beside the images are notes on single images, not a list of them.
_MOST_LISTS = 10
_TOOLS = (label_studio.export_in, crowds.export_in, argilla.export_in, prodigy.export_in)
_TABLE_ALONE = "--table goes with a folder or zip of images, or with a NumPy array."


def open_table(
    source: FileSource | Path, options: FileOptions, classes: Sequence[str] = ()
) -> Table:
    source = FileSource.at(source) if isinstance(source, Path) else source
    files = _inside(source, options, classes)
    _refuse_unused_options(options, source, list((files or {}).values()))
    return _open(source, files, options, classes)


def _inside(
    source: FileSource, options: FileOptions, classes: Sequence[str]
) -> dict[str, FileSource] | None:
    if source.ends_with(".npy"):
        return {source.name: source}
    is_bundle = is_folder(source) or source.ends_with(".zip", ".npz")
    return files_in(source.unpacked(), options.encoding, classes) if is_bundle else None


def _refuse_unused_options(
    options: FileOptions, source: FileSource, inner: list[FileSource]
) -> None:
    files = [source, *inner, *([source.table] if source.table else ())]
    if not any(file.ends_with(*WORKBOOK_ENDINGS) for file in files):
        options.refuse(["sheet"], "a file that is no workbook")
    if not (options.probabilities is not None and any(file.ends_with(".npy") for file in files)):
        options.refuse(["class_order"], "anything but an array with --probabilities")
    if all(file.ends_with(*WORKBOOK_ENDINGS, *PARQUET_ENDINGS, ".npy") for file in files):
        options.refuse(["encoding"], "a file that is not plain text")


def _open(
    source: FileSource,
    files: Mapping[str, FileSource] | None,
    options: FileOptions,
    classes: Sequence[str],
) -> Table:
    if files is not None:
        return _open_bundle(source, files, options, classes)
    if source.table:
        raise BadFile(_TABLE_ALONE)
    return _recognised(read_table(source, options), classes)


def _recognised(table: Table, classes: Sequence[str]) -> Table:
    if export := sheet.export_in(table, classes):
        return export
    first: Record = dict.fromkeys(table.names.values())
    if isinstance(table, JsonTable):
        first = next((record for _, record, _ in table.objects()), {})
    elif "fields" in first:
        first |= next((cells for _, cells, _ in table.rows()), {})
    for export_in in _TOOLS:
        if export := export_in(table, first, classes):
            return export
    # With --label-column, one file of doccano's is a list of labeled items like any other.
    is_labeled = table.options.label_column and not table.options.reviewer
    has_lists = all(isinstance(first.get(name), list) for name in ("Comments", "label"))
    return (doccano.export_in([table], classes) if has_lists and not is_labeled else None) or table


def _open_bundle(
    source: FileSource,
    files: Mapping[str, FileSource],
    options: FileOptions,
    classes: Sequence[str],
) -> Table:
    images = {path: file for path, file in files.items() if file.ends_with(*pictures.ENDINGS)}
    arrays = [file for file in files.values() if file.ends_with(".npy")]
    tables = [
        file
        for file in files.values()
        if file.ends_with(*TABLE_ENDINGS) and not file.ends_with(".txt")
    ]
    table: Table
    if images:
        index = Images(images)
        splits = {} if source.table else _splits(index, files, tables, options, classes)
        listed = (
            SplitTables(index, splits)
            if splits
            else _list_of(index, source, tables, options, classes)
        )
        table = ImageTable(source, options, index, classes, listed)
        used = [
            *images.values(),
            *map(files.__getitem__, splits),
            *([listed.source] if listed else []),
        ]
    elif arrays:
        used = [*arrays, *(named := [source.table] if source.table else tables[:1])]
        ids = _open_part(named[0], options, classes) if named else None
        table = ArrayTable(source, options, arrays, classes, ids)
    else:
        # Beside a table, a .txt file is a note on it.
        used = tables or [file for file in files.values() if file.ends_with(".txt")]
        table = _tables_only(source, used, options, classes)
    names = {each.name.removesuffix(".gz") for each in used}
    if others := [
        path for path, file in files.items() if file.name.removesuffix(".gz") not in names
    ]:
        table.note_once("files", f"Left out, as no part of the import: {listing(others, 5)}.")
    return table


def _tables_only(
    source: FileSource, files: list[FileSource], options: FileOptions, classes: Sequence[str]
) -> Table:
    if not files:
        kinds = ", ".join(pictures.ENDINGS)
        raise BadFile(f"{quote(source.name)} holds no table, and no image ({kinds}).")
    if source.table:
        raise BadFile(_TABLE_ALONE)
    tables = []
    # doccano writes a blank file for a member who has answered nothing.
    for file in [file for file in files if not _is_blank(file)] or files:
        with naming(file.name):
            tables.append(read_table(file, options))
    if export := doccano.export_in(tables, classes):
        return export
    if len(tables) > 1:
        names = listing([posixpath.basename(each.name) for each in files])
        raise BadFile(f"{quote(source.name)} holds several tables: {names}. Import one at a time.")
    return _recognised(tables[0], classes)


def _is_blank(file: FileSource) -> bool:
    if file.size > 16:
        return False
    with file.open() as stream:
        return not stream.read().strip(b' \t\r\n"[]\xef\xbb\xbf')


def _splits(
    images: Images,
    files: Mapping[str, FileSource],
    tables: list[FileSource],
    options: FileOptions,
    classes: Sequence[str],
) -> dict[str, Table]:
    """By path, if each table lies in a subfolder of its own, and names the images there."""
    lists = {each for each in tables if not each.ends_with(".json")}
    paths = [path for path, file in files.items() if file in lists]
    folders = set(map(posixpath.dirname, paths))
    if "" in folders or len(folders) < len(paths):
        return {}
    splits = {}
    for path in paths:
        with naming(path):
            table = splits[path] = _open(files[path], None, options, classes)
            if table.has_reviews or not images.below(posixpath.dirname(path)).column_in(table):
                return {}
    return splits


def _list_of(
    images: Images,
    source: FileSource,
    files: list[FileSource],
    options: FileOptions,
    classes: Sequence[str],
) -> Table | None:
    """The table that names the images, if there is one."""
    lists = []
    for file in [source.table] if source.table else files * (len(files) <= _MOST_LISTS):
        is_optional = file is not source.table and file.ends_with(".json")
        # A JSON file may be anything, such as a description of the set.
        with suppress(BadFile) if is_optional else nullcontext(), naming(file.name):
            table = _open(file, _inside(file, options, classes), options, classes)
            if (options.reviewer_column or options.reviewer) and not table.has_reviews:
                table = judgments.export_in(table, classes, None, lists_images=True) or table
            if images.column_in(table):
                lists.append(table)
            elif not is_optional:
                raise BadFile("No column has the names of the images. Correct it, or take it out.")
    if len(lists) > 1:
        names = listing([each.source.name for each in lists])
        raise BadFile(
            f"Several tables name the images: {names}. Keep one, or name it with --table."
        )
    return lists[0] if lists else None


def _open_part(file: FileSource, options: FileOptions, classes: Sequence[str]) -> Table:
    with naming(file.name):
        return _open(file, _inside(file, options, classes), options, classes)
