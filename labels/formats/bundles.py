"""The files in a folder or a zip."""

import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from labels.formats.faults import BadFile, quote
from labels.formats.source import FileSource
from labels.rules.enums import name_key

_SYSTEM_FILES = ("__macosx", "thumbs.db", "desktop.ini")
_UNPACKABLE = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def files_in(
    source: FileSource, encoding: str | None, classes: Sequence[str]
) -> dict[str, FileSource]:
    """List the files by path. A zip of a folder gives the same paths as the folder."""
    found = _in_folder(source.folder) if source.folder else _in_zip(source, encoding)
    files = {_clean(path): file for path, file in found if not _is_system_file(path)}
    keys = set(map(name_key, classes))
    # A folder around everything is dropped from the paths, unless it names a class.
    while len(tops := {path.partition("/")[:2] for path in files}) == 1:
        [(top, has_more)] = tops
        if not has_more or name_key(top) in keys:
            break
        files = {path.partition("/")[2]: file for path, file in files.items()}
    return dict(sorted(files.items()))


def _in_folder(folder: Path) -> Iterator[tuple[str, FileSource]]:
    def refuse(error: OSError) -> None:
        raise BadFile(f"{error.filename} cannot be read: {error.strerror}.")

    for parent, _, names in folder.walk(on_error=refuse, follow_symlinks=True):
        for path in filter(Path.is_file, map(parent.joinpath, names)):
            yield path.relative_to(folder).as_posix(), FileSource.at(path)


def _in_zip(source: FileSource, encoding: str | None) -> Iterator[tuple[str, FileSource]]:
    archive = source.as_zip(encoding)
    for part in archive.infolist():
        if part.flag_bits & 0x61 or part.compress_type not in _UNPACKABLE:
            cause = "has a password, or an unusual compression. Zip it again without"
            raise BadFile(f"{quote(part.filename)} {cause}.")
        if (path := part.filename.replace("\\", "/")) and not path.endswith("/"):
            yield path, FileSource(path, part.file_size, partial(archive.open, part))


def _clean(path: str) -> str:
    # macOS stores accents apart from their letters.
    whole = path.encode(errors="replace").decode().removeprefix("./")
    return unicodedata.normalize("NFC", whole).lstrip("/")


def _is_system_file(path: str) -> bool:
    parts = path.lower().split("/")
    return any(
        part in _SYSTEM_FILES or (part.startswith(".") and part.strip(".")) for part in parts
    )
