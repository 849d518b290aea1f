"""Where a file's bytes come from: a disk, an upload, a request, a gzip or a zip."""

import gzip
import io
import shutil
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, cast

from labels.formats.faults import BadFile, quote
from labels.formats.limits import FREELY_UNPACKED_BYTES, MAX_FILES_IN_A_ZIP, MAX_PACKING_RATIO


@dataclass(frozen=True)
class FileSource:
    name: str
    size: int
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    path: Path | None = None
    """Set for a file or folder that lies on this machine as it is."""
    table: FileSource | None = None
    """Names a folder's images, or gives the ids of an array's rows."""

    @classmethod
    def at(cls, path: Path, table: Path | None = None) -> FileSource:
        try:
            size = path.stat().st_size
        except FileNotFoundError:
            raise BadFile(f"There is no file {path}.") from None
        name = path.name or path.resolve().name
        return cls(name, size, lambda: path.open("rb"), path, cls.at(table) if table else None)

    @classmethod
    def holding(cls, name: str, content: bytes) -> FileSource:
        return cls(name, len(content), partial(io.BytesIO, content))

    @property
    def folder(self) -> Path | None:
        return self.path if self.path and self.path.is_dir() else None

    def damaged(self, expected: str, error: Exception) -> BadFile:
        return BadFile(f"{quote(self.name)} is damaged, or not {expected} ({quote(str(error))}).")

    def ends_with(self, *endings: str) -> bool:
        return self.name.lower().removesuffix(".gz").endswith(endings)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error) as error:
            raise BadFile(f"{quote(self.name)} is damaged, or not packed: {error}.") from None
        except OSError as error:
            raise BadFile(f"{quote(self.name)} cannot be read: {error.strerror}.") from None

    @contextmanager
    def on_disk(self) -> Iterator[IO[bytes]]:
        """Open the content as a real file, for the formats that seek in it."""
        if self.path:
            with self.open() as stream:
                yield stream
            return
        with tempfile.TemporaryFile() as copy:
            with self.open() as stream:
                shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy

    def unpacked(self) -> FileSource:
        if not self.name.lower().endswith(".gz"):
            return self

        @contextmanager
        def opener() -> Iterator[IO[bytes]]:
            with self.opener() as packed, gzip.open(packed) as stream:
                yield cast("IO[bytes]", stream)

        inner = replace(self, opener=opener, path=None)
        with inner.open() as stream:
            self.check_unpacked(stream.seek(self.most_unpacked + 1))
        return replace(inner, name=self.name[:-3])

    def as_zip(self, encoding: str | None = None) -> zipfile.ZipFile:
        with ExitStack() as stack:
            stream = stack.enter_context(self.on_disk())
            try:
                archive = zipfile.ZipFile(stream, metadata_encoding=encoding or "utf-8")
            except UnicodeError, LookupError:
                archive = zipfile.ZipFile(stream)
            except NotImplementedError as error:
                raise BadFile(f"{quote(self.name)} cannot be unpacked: {error}.") from None
            except zipfile.BadZipFile:
                cause = "is damaged, or not what its name says"
                raise BadFile(f"{quote(self.name)} {cause}.") from None
            if len(archive.infolist()) > MAX_FILES_IN_A_ZIP:
                raise BadFile(f"A zip may hold {MAX_FILES_IN_A_ZIP:,} files, and this has more.")
            self.check_unpacked(sum(each.file_size for each in archive.infolist()))
            weakref.finalize(archive, stack.pop_all().close)
        return archive

    @property
    def most_unpacked(self) -> int:
        return max(MAX_PACKING_RATIO * self.size, FREELY_UNPACKED_BYTES)

    def check_unpacked(self, size: int) -> None:
        if size > self.most_unpacked:
            raise BadFile(f"The file unpacks to over {MAX_PACKING_RATIO} times its size.")
