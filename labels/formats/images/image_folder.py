"""Images as items, labeled by their subfolders or by a table that names them."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from urllib.parse import unquote

from labels.formats.blocks import in_blocks
from labels.formats.faults import BadFile, listing, quote
from labels.formats.images.pictures import TOO_LARGE, NotAPicture, as_data_uri
from labels.formats.limits import BLOCK_ROWS, MAX_IMAGE_BYTES
from labels.formats.options import FileOptions
from labels.formats.source import FileSource
from labels.formats.tables.table import Block, Table
from labels.rules.enums import FieldKind, name_key

# Label Studio puts eight hex digits before an upload's name, and drops its odd characters.
_UPLOAD = re.compile(r"(?:.*/)?upload/(?:\d+/)?((?:[0-9a-f]{8}-)?([^/]+))")
_ODD_CHARACTERS = re.compile(r"[^-\w.]")
_UNLABELED = ("unlabeled", "unlabelled")
_SPLITS = ("train", "training", "test", "testing", "val", "valid", "validation", "dev", "images")


class Images:
    """The images by path, and the ways in which a table may name each."""

    def __init__(self, files: Mapping[str, FileSource]) -> None:
        self.files = files
        self._paths: dict[str, str | None] = {}
        self._uploads: dict[str, str | None] = {}
        for path in files:
            parts = name_key(path).split("/")
            upload = _ODD_CHARACTERS.sub("", parts[-1].replace(" ", "_"))
            self._uploads[upload] = None if upload in self._uploads else path
            tails = ["/".join(parts[start:]) for start in range(len(parts))]
            for name in {*tails, *(posixpath.splitext(tail)[0] for tail in tails)}:
                # A name that fits two images names neither.
                self._paths[name] = None if name in self._paths else path

    def below(self, folder: str) -> Images:
        start = posixpath.join(folder, "")
        return Images({path: file for path, file in self.files.items() if path.startswith(start)})

    def named(self, text: str) -> str | None:
        text = text.strip().replace("\\", "/").removeprefix("./")
        if text in self.files:
            return text
        if upload := _UPLOAD.fullmatch(name_key(unquote(text))):
            path = self._uploads.get(upload[1]) or self._uploads.get(upload[2])
            if path:
                return path
        for spelling in (text, unquote(text)):
            parts = name_key(spelling).split("/")
            for start in range(len(parts)):
                if (name := "/".join(parts[start:])) in self._paths:
                    path = self._paths[name]
                    # Where both have folders and they differ, it is another image.
                    return path if not start or name == name_key(path or "") else None
        return None

    def column_in(self, table: Table) -> str | None:
        """The column that names the most different images."""
        block = next(table.blocks(), None)
        if block is None:
            return None
        found = Counter(
            {key: len(set(map(self.named, block.texts(key))) - {None}) for key in block.columns}
        )
        # Row numbers also pass for names such as 1.png, so a full name wins a tie.
        key = max(found, key=lambda key: (found[key], "." in block.texts(key)[0]))
        return key if found[key] else None


class ImageTable(Table):
    def __init__(
        self,
        source: FileSource,
        options: FileOptions,
        images: Images,
        classes: Sequence[str],
        table: Table | None,
    ) -> None:
        super().__init__(source, options)
        self._images, self._table = images, table
        self._file_key = images.column_in(table) if table else None
        if table:
            self.borrow_from(table)
            self.names, self.withheld = dict(table.names), table.withheld
            self.unnamed = table.unnamed
        id_column = None if self.has_reviews else options.id_column
        self._id_key = name_key(id_column or self.default_id)
        self._makes_ids = self._id_key == "id" and not self.find("id")
        if self._makes_ids:
            self.add_column("id", 0)
        is_free = not self.find("image") or self._file_key == "image" != self._id_key
        self._image_key = self.add_column("image" if is_free else "picture", 0)
        self.kinds[self._image_key] = FieldKind.IMAGE
        if self._file_key and self._file_key != self._image_key:
            self.withheld[self._file_key] = "holds file names, which often spell out the class"
        has_labels = self.find(options.label_column or "label") or (table and table.has_reviews)
        self._folder_labels = {} if has_labels else self._labels_by_folder(classes)
        if self._folder_labels:
            self.add_column("label", 0)
            self.declared_classes["label"] = sorted(set(self._folder_labels.values()))
        self.default_label = None if self.has_reviews else self.find("label")

    @property
    def has_reviews(self) -> bool:
        return bool(self._table and self._table.has_reviews)

    def reviews(self) -> Table:
        return self._table.reviews() if self._table else super().reviews()

    def blocks(self) -> Iterator[Block]:
        for block, paths in self._listed():
            if self._makes_ids:
                block.columns["id"] = paths
            if self._folder_labels:
                folders = map(posixpath.dirname, paths)
                block.columns["label"] = [self._folder_labels.get(each, "") for each in folders]
            uris = enumerate(map(self._read, block.rows, paths, strict=True))
            for some in in_blocks(uris, size_of=lambda each: len(each[1])):
                part = block.only([at for at, _ in some])
                yield Block(part.rows, part.columns | {self._image_key: [uri for _, uri in some]})

    def _listed(self) -> Iterator[tuple[Block, list[str]]]:
        """The table's rows with their images' paths, and then the images that it leaves out."""
        unlisted, last_row, table = dict.fromkeys(self._images.files), 0, self._table
        for block in table.blocks() if table else ():
            # JSON may name a column for the first time in any row.
            self.names |= table.names if table else {}
            texts = block.texts(self._file_key)
            paths = [self._images.named(text) or "" for text in texts]
            for row, text, path in zip(block.rows, texts, paths, strict=True):
                unlisted.pop(path, None)
                if not path:
                    cause = f"{quote(text)} is the name of no image, or of more than one."
                    self.faults.add(row, cause, self.names[self._file_key or ""])
            self.faults.check()
            last_row = block.rows[-1]
            yield Block(block.rows, dict(block.columns)), paths
        if self._table and unlisted:
            self.note_once(
                "unlisted",
                f"Images that the table does not name have their paths as ids: {len(unlisted):,}, "
                f"first {quote(next(iter(unlisted)))}.",
            )
        for paths in map(list, batched(unlisted, BLOCK_ROWS)):
            rows = list(range(last_row + 1, (last_row := last_row + len(paths)) + 1))
            yield Block(rows, {self._id_key: paths}), paths

    def _read(self, row: int, path: str) -> str:
        file = self._images.files[path]
        try:
            if file.size > MAX_IMAGE_BYTES:
                raise NotAPicture(TOO_LARGE)
            with file.open() as stream:
                return as_data_uri(
                    stream.read(),
                    lambda said: self.note_once(said, f"{said}, first {quote(path)}."),
                )
        except NotAPicture as error:
            self.faults.add(row, f"{quote(path)}: {error}")
            return ""

    def _labels_by_folder(self, classes: Sequence[str]) -> dict[str, str]:
        """A folder on the image's path that is named for a class, or else the nearest one."""
        if self.options.label_column == "":
            return {}
        keys = set(map(name_key, classes))
        labels = {}
        for folder in set(map(posixpath.dirname, self._images.files)) - {""}:
            parts = folder.split("/")[::-1]
            if not any(
                name_key(part) in _UNLABELED and name_key(part) not in keys for part in parts
            ):
                labels[folder] = next((part for part in parts if name_key(part) in keys), parts[0])
        for folder, name in list(labels.items()):
            if name_key(name) in _SPLITS and name_key(name) not in keys:
                del labels[folder]
        names = set(map(name_key, labels.values()))
        if self.options.label_column or (names & keys if keys else len(names) > 1):
            if keys and (
                odd := sorted(path for path in labels if name_key(labels[path]) not in keys)
            ):
                raise BadFile(
                    f"These folders are named for no class: {listing(odd)}. The classes are "
                    f"{listing(classes)}. For images with no label, name the folder 'unlabeled'."
                )
            self.note_once("folders", "The subfolders' names are the labels.")
            return labels
        if names:
            self.note_once("folders", "No subfolder is named for a class, so they give no labels.")
        return {}
