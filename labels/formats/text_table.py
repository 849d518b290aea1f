"""The lines of a text file, whatever its encoding."""

import io
import math
from collections.abc import Generator
from functools import cached_property, partial
from typing import IO

from charset_normalizer import from_bytes

from labels.formats.faults import BadFile, quote
from labels.formats.limits import BLOCK_CHARACTERS, MAX_ROW_CHARACTERS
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
        with self.source.open() as stream:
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
        for row, line in enumerate(self._pieces(by_line=True), 1):
            if len(line) > MAX_ROW_CHARACTERS:
                self.faults.stop(row, ROW_TOO_LONG)
            yield line

    def stretches(self) -> Generator[str]:
        """For a format in which one line may be the whole file."""
        return self._pieces(by_line=False)

    def _pieces(self, *, by_line: bool) -> Generator[str]:
        row, is_first = 1, True
        try:
            with (
                self.source.open() as raw,
                io.TextIOWrapper(raw, self.encoding, newline="") as stream,
            ):
                read = (
                    partial(stream.readline, MAX_ROW_CHARACTERS + 1)
                    if by_line
                    else partial(stream.read, BLOCK_CHARACTERS)
                )
                for piece in iter(read, ""):
                    if "\0" in piece:
                        if is_first and "\0" in piece[:2]:
                            raise UnicodeError("UTF-16 without its byte-order mark")
                        self.note_replacement(row + piece.count("\n", 0, piece.index("\0")))
                        piece = piece.replace("\0", "\ufffd")
                    yield piece.removeprefix("\ufeff") if is_first else piece
                    row, is_first = row + (1 if by_line else piece.count("\n")), False
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                row += error.object.count(b"\n", 0, error.start)
            cause = f"the file's encoding is not {self.encoding.replace('_', '-')}."
            self.faults.stop(row, f"{cause} {ENCODING_ADVICE}")
        except LookupError, ValueError:
            raise BadFile(f"There is no encoding called {quote(self.encoding)}.") from None


def _telling_sample(stream: IO[bytes]) -> bytes:
    """The first stretch that is not plain ASCII, which may lie far into the file."""
    stretches = iter(partial(stream.read, SAMPLE_BYTES), b"")
    sample = next((stretch for stretch in stretches if not stretch.isascii()), b"")
    sample += stream.read(SAMPLE_BYTES)
    if not stream.read(1):
        return sample
    # No character of these encodings straddles an even offset after two ASCII bytes.
    ends = range(len(sample), 0, -2)
    return sample[: next((end for end in ends if sample[end - 2 : end].isascii()), None)]
