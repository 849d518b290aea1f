"""The lines of a text file, whatever its encoding, and gzipped or not."""

import gzip
import io
import math
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import BinaryIO, cast

from charset_normalizer import from_bytes

from labels.formats.faults import BadFile, quote
from labels.formats.limits import FREELY_UNPACKED_BYTES, MAX_PACKING_RATIO, MAX_ROW_CHARACTERS
from labels.formats.table import Table

# Left to choose among all encodings, the library garbles short Western files. Its ranking also
# puts Windows-1252 above sound UTF-8 of mixed scripts, so it only says which of these fit: in
# order of preference, each with the most mess that it may show.
MOST_MESS = {"utf_8": math.inf, "ascii": math.inf, "utf_16": 0.2, "cp1252": 0.2}
SAMPLE_BYTES = 1 << 18
ENCODING_ADVICE = "Save it as UTF-8, or name its encoding with --encoding (such as cp1252 or gbk)."
ROW_TOO_LONG = f"a row may have {MAX_ROW_CHARACTERS:,} characters, and this has more."


class TextTable(Table):
    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            return self.options.encoding
        with self._open() as stream:
            sample = _telling_sample(stream)
        matches = from_bytes(
            sample, cp_isolation=list(MOST_MESS), threshold=100, preemptive_behaviour=False
        )
        fitting = {each.encoding for each in matches if each.chaos <= MOST_MESS[each.encoding]}
        encoding = next((name for name in MOST_MESS if name in fitting), None)
        if encoding is None:
            raise BadFile(f"The file is not text in an encoding that is known. {ENCODING_ADVICE}")
        if encoding == "cp1252":
            # Other one-byte encodings can pass for it.
            advice = "If accents look wrong, name its encoding with --encoding."
            self.note_once("encoding", f"The file was read as Windows-1252. {advice}")
        return encoding

    def lines(self) -> Generator[str]:
        row = 0
        try:
            with self._open() as raw, io.TextIOWrapper(raw, self.encoding, newline="") as stream:
                read_line = partial(stream.readline, MAX_ROW_CHARACTERS + 1)
                for row, line in enumerate(iter(read_line, ""), 1):
                    if len(line) > MAX_ROW_CHARACTERS:
                        self.faults.stop(row, ROW_TOO_LONG)
                    if "\0" in line:
                        if row == 1 and "\0" in line[:2]:
                            raise UnicodeError("UTF-16 without its byte-order mark")
                        self.note_replacement(row)
                        line = line.replace("\0", "\ufffd")
                    yield line.removeprefix("\ufeff") if row == 1 else line
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                row += error.object.count(b"\n", 0, error.start) + 1
            cause = f"the file's encoding is not {self.encoding.replace('_', '-')}."
            self.faults.stop(max(row, 1), f"{cause} {ENCODING_ADVICE}")
        except LookupError:
            raise BadFile(f"There is no encoding called {quote(self.encoding)}.") from None
        except OSError as error:
            raise BadFile(f"{self.path} cannot be read: {error.strerror}.") from None

    @contextmanager
    def _open(self) -> Iterator[BinaryIO]:
        if self.path.suffix.lower() != ".gz":
            with self.path.open("rb") as stream:
                yield stream
            return
        try:
            with gzip.open(self.path) as unpacked:
                if not self._is_small_enough:
                    raise BadFile(f"The file unpacks to over {MAX_PACKING_RATIO} times its size.")
                yield cast(BinaryIO, unpacked)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise BadFile(f"The file is not whole and gzipped: {error}.") from None

    @cached_property
    def _is_small_enough(self) -> bool:
        most = max(MAX_PACKING_RATIO * self.path.stat().st_size, FREELY_UNPACKED_BYTES)
        with gzip.open(self.path) as unpacked:
            return unpacked.seek(most + 1) <= most


def _telling_sample(stream: BinaryIO) -> bytes:
    """The first stretch that is not plain ASCII, which may lie far into the file."""
    stretches = iter(partial(stream.read, SAMPLE_BYTES), b"")
    sample = next((stretch for stretch in stretches if not stretch.isascii()), b"")
    sample += stream.read(SAMPLE_BYTES)
    if not stream.read(1):
        return sample
    # No character of these encodings straddles an even offset after two ASCII bytes.
    ends = range(len(sample), 0, -2)
    return sample[: next((end for end in ends if sample[end - 2 : end].isascii()), None)]
