"""Opening a file, another tool's export, a folder or a zip as one table."""

import posixpath
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from labels.formats.bundles import files_in
from labels.formats.faults import BadFile, listing, naming_file, quote
from labels.formats.filetypes.json_table import JsonTable
from labels.formats.images import pictures
from labels.formats.images.image_folder import ImageIndex, ImageTable
from labels.formats.images.split_tables import SplitTables
from labels.formats.options import FileOptions
from labels.formats.peers import argilla, crowds, doccano, judgments, label_studio, prodigy, sheet
from labels.formats.registry import PARQUET_ENDINGS, TABLE_ENDINGS, WORKBOOK_ENDINGS, read_table
from labels.formats.source import FileSource
from labels.formats.tables.record_table import JsonObject
from labels.formats.tables.table import Table
lazy from labels.formats.filetypes.array_table import ArrayTable

# More tables than this beside the images are notes on single images, not a list of them.
_MOST_LISTS = 10
_TOOLS = (label_studio.detect, crowds.detect, argilla.detect, prodigy.detect)
_NO_IMAGE_NAMES = "No column has the names of the images. Correct it, or take it out."
_TABLE_ALONE = "--table goes with a folder or zip of images, or with a NumPy array."


def open_table(
    source: FileSource | Path, options: FileOptions, classes: Sequence[str] = ()
) -> Table:
    source = FileSource.at(source) if isinstance(source, Path) else source
    return _open(source, options, classes, is_whole=True)


def _open(
    source: FileSource, options: FileOptions, classes: Sequence[str], *, is_whole: bool = False
) -> Table:
    """Open an import or one file of it. The options must fit the whole, but not each file."""
    files = {source.name: source} if source.ends_with(".npy") else None
    if files is None and (source.folder or source.ends_with(".zip", ".npz")):
        files = files_in(source.unpacked(), options.encoding, classes)
    if is_whole:
        _refuse_unused_options(options, [source, source.table or source, *(files or {}).values()])
    if files is not None:
        return _Bundle(source, files, options, classes).open()
    if source.table:
        raise BadFile(_TABLE_ALONE)
    return _detect_export(read_table(source, options, classes))


def _refuse_unused_options(options: FileOptions, files: list[FileSource]) -> None:
    if not any(file.ends_with(*WORKBOOK_ENDINGS) for file in files):
        options.refuse(["sheet"], "a file that is no workbook")
    if not (options.probabilities is not None and any(file.ends_with(".npy") for file in files)):
        options.refuse(["class_order"], "anything but an array with --probabilities")
    if all(file.ends_with(*WORKBOOK_ENDINGS, *PARQUET_ENDINGS, ".npy") for file in files):
        options.refuse(["encoding"], "a file that is not plain text")


def _detect_export(table: Table) -> Table:
    """Read the table as another tool's export if it is one, and otherwise leave it as it is."""
    if export := sheet.detect(table):
        return export
    first: JsonObject = dict.fromkeys(table.names.values())
    if isinstance(table, JsonTable):
        first = next((record for _, record, _ in table.objects()), {})
    elif "fields" in first:
        first |= next((cells for _, cells, _ in table.rows()), {})
    for detect in _TOOLS:
        if export := detect(table, first):
            return export
    # With --label-column, one file of doccano's is a list of labeled items like any other.
    is_labeled = table.options.label_column and not table.options.reviewer
    has_lists = all(isinstance(first.get(name), list) for name in ("Comments", "label"))
    return (doccano.detect([table]) if has_lists and not is_labeled else None) or table


@dataclass(frozen=True)
class _Bundle:
    """A folder, a zip or an array, with its files by path."""

    source: FileSource
    files: Mapping[str, FileSource]
    options: FileOptions
    classes: Sequence[str]

    def open(self) -> Table:
        source, options, classes = self.source, self.options, self.classes
        notes = self._ending(".txt")
        tables = {
            path: file for path, file in self._ending(*TABLE_ENDINGS).items() if path not in notes
        }
        table: Table
        if images := self._ending(*pictures.ENDINGS):
            index = ImageIndex(images)
            splits = {} if source.table else self._splits(index, tables)
            listed = SplitTables(index, splits) if splits else self._image_list(index, tables)
            table = ImageTable(source, options, classes, index, listed)
            used = [*images.values(), *map(tables.__getitem__, splits)]
            used += [listed.source] if listed else []
        elif arrays := list(self._ending(".npy").values()):
            used, ids = arrays, None
            if id_file := source.table or next(iter(tables.values()), None):
                with naming_file(id_file.name):
                    used, ids = [*arrays, id_file], _open(id_file, options, classes)
            table = ArrayTable(source, options, classes, arrays, ids)
        else:
            # Beside a table, a .txt file is a note on it.
            table = self._only_table(used := list((tables or notes).values()))
        names = {each.name.removesuffix(".gz") for each in used}
        if others := [
            path for path, file in self.files.items() if file.name.removesuffix(".gz") not in names
        ]:
            table.note_once("files", f"Left out, as no part of the import: {listing(others, 5)}.")
        return table

    def _ending(self, *endings: str) -> dict[str, FileSource]:
        return {path: file for path, file in self.files.items() if file.ends_with(*endings)}

    def _only_table(self, files: list[FileSource]) -> Table:
        name = quote(self.source.name)
        if not files:
            raise BadFile(f"{name} holds no table, and no image ({', '.join(pictures.ENDINGS)}).")
        if self.source.table:
            raise BadFile(_TABLE_ALONE)
        tables = []
        # doccano writes a blank file for a member who has answered nothing.
        for file in [file for file in files if not _is_blank(file)] or files:
            with naming_file(file.name):
                tables.append(read_table(file, self.options, self.classes))
        if export := doccano.detect(tables):
            return export
        if len(tables) > 1:
            names = listing([posixpath.basename(each.name) for each in files])
            raise BadFile(f"{name} holds several tables: {names}. Import one at a time.")
        return _detect_export(tables[0])

    def _splits(self, images: ImageIndex, files: Mapping[str, FileSource]) -> dict[str, Table]:
        """Open the tables by path, if each has a subfolder of its own and names its images."""
        paths = [path for path, file in files.items() if not file.ends_with(".json")]
        folders = set(map(posixpath.dirname, paths))
        if "" in folders or len(folders) < len(paths):
            return {}
        splits = {}
        for path in paths:
            with naming_file(path):
                table = splits[path] = _open(files[path], self.options, self.classes)
                if table.has_reviews or not images.below(posixpath.dirname(path)).column_in(table):
                    return {}
        return splits

    def _image_list(self, images: ImageIndex, tables: Mapping[str, FileSource]) -> Table | None:
        """Open the table that names the images, if there is one."""
        named, options, lists = self.source.table, self.options, []
        files = tables.values() if len(tables) <= _MOST_LISTS else ()
        for file in [named] if named else files:
            is_optional = not named and file.ends_with(".json")
            # A JSON file may be anything, such as a description of the set.
            with suppress(BadFile) if is_optional else nullcontext(), naming_file(file.name):
                table = _open(file, options, self.classes)
                if (options.reviewer_column or options.reviewer) and not table.has_reviews:
                    table = judgments.detect(table, None, lists_images=True) or table
                if not images.column_in(table):
                    raise BadFile(_NO_IMAGE_NAMES)
                lists.append(table)
        if len(lists) > 1:
            names = listing([each.source.name for each in lists])
            advice = "Keep one, or name it with --table."
            raise BadFile(f"Several tables name the images: {names}. {advice}")
        return lists[0] if lists else None


def _is_blank(file: FileSource) -> bool:
    if file.size > 16:
        return False
    with file.open() as stream:
        return not stream.read().strip(b' \t\r\n"[]\xef\xbb\xbf')
