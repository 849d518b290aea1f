"""Images as items, labeled by their subfolders or by a table that names them."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import batched
from urllib.parse import unquote

from labels.formats.blocks import in_blocks
from labels.formats.faults import BadFile, listing, quote
from labels.formats.images.pictures import TOO_LARGE, BadImage, as_data_uri
from labels.formats.limits import BLOCK_ROWS, MAX_IMAGE_BYTES
from labels.formats.options import FileOptions
from labels.formats.source import FileSource
from labels.formats.tables.table import Block, Table
from labels.rules.enums import FieldKind, name_key

# Label Studio puts eight hex digits before an upload's name, and drops its odd characters.
_UPLOAD = re.compile(r"(?:.*/)?upload/(?:\d+/)?((?:[0-9a-f]{8}-)?([^/]+))")
_ODD_CHARACTERS = re.compile(r"[^-\w.]")
NAMES_NO_IMAGE = "is the name of no image, or of more than one."
HOLDS_FILE_NAMES = "holds file names, which often spell out the class"
_UNLABELED = ("unlabeled", "unlabelled")
_SPLITS = ("train", "training", "test", "testing", "val", "valid", "validation", "dev", "images")


class ImageIndex:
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

    def below(self, folder: str) -> ImageIndex:
        start = posixpath.join(folder, "")
        return ImageIndex(
            {path: file for path, file in self.files.items() if path.startswith(start)}
        )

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
        """Find the column that names the most different images."""
        block = table.first_block()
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
        classes: Sequence[str],
        images: ImageIndex,
        table: Table | None,
    ) -> None:
        super().__init__(source, options, classes)
        self._images, self._table = images, table
        self._file_key = images.column_in(table) if table else None
        if table:
            self.inherit_from(table)
            self.names, self.hide_reasons = dict(table.names), table.hide_reasons
            self.unnamed, self.has_reviews = table.unnamed, table.has_reviews
        id_column = None if self.has_reviews else options.id_column
        self._id_key = name_key(id_column or self.default_id)
        self._makes_ids = self._id_key == "id" and not self.find("id")
        if self._makes_ids:
            self.add_column("id")
        is_free = not self.find("image") or self._file_key == "image" != self._id_key
        self._image_key = self.add_column("image" if is_free else "picture")
        self.kinds[self._image_key] = FieldKind.IMAGE
        if self._file_key and self._file_key != self._image_key:
            self.hide_reasons[self._file_key] = HOLDS_FILE_NAMES
        has_labels = self.find(options.label_column or "label") or self.has_reviews
        self._folder_labels = {} if has_labels else self._labels_by_folder()
        if self._folder_labels:
            self.add_column("label")
            self.declared_classes["label"] = sorted(set(self._folder_labels.values()))
        self.default_label = None if self.has_reviews else self.find("label")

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
        """Yield the table's rows with their images' paths, and then the images that it omits."""
        unlisted, last_row, table = dict.fromkeys(self._images.files), 0, self._table
        for block in table.blocks() if table else ():
            # JSON may name a column for the first time in any row.
            self.names |= table.names if table else {}
            texts = block.texts(self._file_key)
            paths = [self._images.named(text) or "" for text in texts]
            for row, text, path in zip(block.rows, texts, paths, strict=True):
                unlisted.pop(path, None)
                if not path:
                    self.report(row, self._file_key or "", f"{quote(text)} {NAMES_NO_IMAGE}")
            self.faults.check()
            last_row = block.rows[-1]
            yield Block(block.rows, dict(block.columns)), paths
        if self._table and unlisted:
            finding = "Images that the table does not name have their paths as ids"
            self.note_first(quote(next(iter(unlisted))), f"{finding}: {len(unlisted):,}")
        for paths in map(list, batched(unlisted, BLOCK_ROWS)):
            rows = list(range(last_row + 1, (last_row := last_row + len(paths)) + 1))
            yield Block(rows, {self._id_key: paths}), paths

    def _read(self, row: int, path: str) -> str:
        file = self._images.files[path]
        try:
            if file.size > MAX_IMAGE_BYTES:
                raise BadImage(TOO_LARGE)
            with file.open() as stream:
                return as_data_uri(stream.read(), partial(self.note_first, quote(path)))
        except BadImage as error:
            self.faults.add(row, f"{quote(path)}: {error}")
            return ""

    def _labels_by_folder(self) -> dict[str, str]:
        """Label each folder by a class that its path names, or else by its own name."""
        if self.options.label_column == "":
            return {}
        keys, labels = self.class_keys, {}
        for folder in set(map(posixpath.dirname, self._images.files)) - {""}:
            parts = folder.split("/")[::-1]
            label = next((part for part in parts if name_key(part) in keys), parts[0])
            no_classes = set(map(name_key, parts)) - keys
            is_split = name_key(label) in no_classes.intersection(_SPLITS)
            if no_classes.isdisjoint(_UNLABELED) and not is_split:
                labels[folder] = label
        names = set(map(name_key, labels.values()))
        if self.options.label_column or (names & keys if keys else len(names) > 1):
            odd = sorted(path for path in labels if name_key(labels[path]) not in keys)
            if keys and odd:
                classes = listing(self.classes)
                raise BadFile(
                    f"These folders are named for no class: {listing(odd)}. The classes are "
                    f"{classes}. For images with no label, name the folder 'unlabeled'."
                )
            self.note_once("folders", "The subfolders' names are the labels.")
            return labels
        if names:
            self.note_once("folders", "No subfolder is named for a class, so they give no labels.")
        return {}
