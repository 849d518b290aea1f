"""From whatever a user brings to a table: a file, another tool's export, a folder or a zip."""

import posixpath
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from labels.formats import pictures
from labels.formats.bundles import files_in, is_folder
from labels.formats.faults import BadFile, listing, naming, quote
from labels.formats.image_folder import Images, ImageTable
from labels.formats.options import FileOptions
from labels.formats.peers import doccano, label_studio, sheet
from labels.formats.registry import TABLE_ENDINGS, read_table
from labels.formats.source import Source
from labels.formats.table import Table
lazy from labels.formats.array_table import ArrayTable

# More tables than this beside the images are notes on single images, not a list of them.
_MOST_LISTS = 10


def open_table(source: Source | Path, options: FileOptions, classes: Sequence[str] = ()) -> Table:
    source = Source.at(source) if isinstance(source, Path) else source
    if source.ends_with(".npy"):
        return _open_bundle(source, {source.name: source}, options, classes)
    if is_folder(source) or source.ends_with(".zip", ".npz"):
        files = files_in(source.unpacked(), options.encoding, classes)
        return _open_bundle(source, files, options, classes)
    if source.table:
        raise BadFile("--table goes with a folder or zip of images, or with a NumPy array.")
    return _recognised(read_table(source, options), classes)


def _recognised(table: Table, classes: Sequence[str]) -> Table:
    return sheet.export_in(table, classes) or label_studio.export_in(table, classes) or table


def _open_bundle(
    source: Source, files: Mapping[str, Source], options: FileOptions, classes: Sequence[str]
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
        listed = _list_of(index, source, tables, options, classes)
        table = ImageTable(source, options, index, classes, listed)
        used = [*images.values(), *([listed.source] if listed else [])]
    elif arrays:
        used = [*arrays, *(named := [source.table] if source.table else tables[:1])]
        ids = _open_part(named[0], options, classes) if named else None
        table = ArrayTable(source, options, arrays, classes, ids)
    else:
        table, used = _tables_only(source, tables, options, classes), tables
    names = {each.name.removesuffix(".gz") for each in used}
    if others := [
        path for path, file in files.items() if file.name.removesuffix(".gz") not in names
    ]:
        table.note_once("files", f"Left out, as no part of the import: {listing(others, 5)}.")
    return table


def _tables_only(
    source: Source, files: list[Source], options: FileOptions, classes: Sequence[str]
) -> Table:
    if not files:
        kinds = ", ".join(pictures.ENDINGS)
        raise BadFile(f"{quote(source.name)} holds no table, and no image ({kinds}).")
    tables = []
    for file in files:
        with naming(file.name):
            tables.append(read_table(file, options))
    if export := doccano.export_in(tables, classes):
        return export
    if len(tables) > 1:
        names = listing([posixpath.basename(each.name) for each in files])
        raise BadFile(f"{quote(source.name)} holds several tables: {names}. Import one at a time.")
    return _recognised(tables[0], classes)


def _list_of(
    images: Images,
    source: Source,
    files: list[Source],
    options: FileOptions,
    classes: Sequence[str],
) -> Table | None:
    """The table that names the images, if there is one."""
    lists = []
    for file in [source.table] if source.table else files * (len(files) <= _MOST_LISTS):
        is_optional = file is not source.table and file.ends_with(".json")
        # A JSON file may be anything, such as a description of the set.
        with suppress(*[BadFile] * is_optional), naming(file.name):
            table = open_table(file, options, classes)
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


def _open_part(file: Source, options: FileOptions, classes: Sequence[str]) -> Table:
    with naming(file.name):
        return open_table(file, options, classes)
