"""The files in a folder or a zip."""

import os
import unicodedata
import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from labels.formats.faults import BadFile, quote
from labels.formats.source import FileSource
from labels.rules.enums import name_key

_LITTER = ("__macosx", "thumbs.db", "desktop.ini")
_UNPACKABLE = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def files_in(
    source: FileSource, encoding: str | None, classes: Sequence[str]
) -> dict[str, FileSource]:
    """By path. A zip of a folder gives the same paths as the folder."""
    found = (
        _in_folder(source.path) if is_folder(source) and source.path else _in_zip(source, encoding)
    )
    files = {_clean(path): file for path, file in found if not _is_litter(path)}
    keys = set(map(name_key, classes))
    while len(tops := {path.partition("/")[:2] for path in files}) == 1:
        [(top, has_more)] = tops
        if not has_more or name_key(top) in keys:
            break
        files = {path.partition("/")[2]: file for path, file in files.items()}
    return dict(sorted(files.items()))


def is_folder(source: FileSource) -> bool:
    return source.path is not None and source.path.is_dir()


def _in_folder(folder: Path) -> list[tuple[str, FileSource]]:
    def refuse(error: OSError) -> None:
        raise BadFile(f"{error.filename} cannot be read: {error.strerror}.")

    walk = os.walk(folder, onerror=refuse, followlinks=True)
    paths = [Path(parent, name) for parent, _, names in walk for name in names]
    return [
        (each.relative_to(folder).as_posix(), FileSource.at(each))
        for each in paths
        if each.is_file()
    ]


def _in_zip(source: FileSource, encoding: str | None) -> list[tuple[str, FileSource]]:
    archive = source.as_zip(encoding)
    files = []
    for part in archive.infolist():
        if part.flag_bits & 0x61 or part.compress_type not in _UNPACKABLE:
            cause = "has a password, or an unusual compression. Zip it again without"
            raise BadFile(f"{quote(part.filename)} {cause}.")
        if (path := part.filename.replace("\\", "/")) and not path.endswith("/"):
            files.append((path, FileSource(path, part.file_size, partial(archive.open, part))))
    return files


def _clean(path: str) -> str:
    # macOS stores accents apart from their letters.
    whole = path.encode(errors="replace").decode().removeprefix("./")
    return unicodedata.normalize("NFC", whole).lstrip("/")


def _is_litter(path: str) -> bool:
    parts = path.lower().split("/")
    return any(part in _LITTER or (part.startswith(".") and part.strip(".")) for part in parts)
