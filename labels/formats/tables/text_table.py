"""The lines of a text file, whatever its encoding."""

import io
from collections.abc import Generator
from functools import cached_property, partial
from itertools import filterfalse

lazy import chardet

from labels.formats.faults import BadFile, quote
from labels.formats.limits import BLOCK_CHARACTERS, MAX_ROW_CHARACTERS
from labels.formats.tables.table import Table

# Given every encoding that it knows, chardet takes some Western files for those of DOS.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "mac-roman", "iso8859-2", "koi8-r"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5hkscs", "euc_jis_2004"),
)
# By how much chardet must prefer an encoding to Windows-1252, which is by far the commonest.
TIE, CLEAR_LEAD = 0.02, 0.05
# As much as chardet reads.
SAMPLE_BYTES = 200_000
ENCODING_ADVICE = "Save it as UTF-8, or name its encoding with --encoding (such as cp1252 or gbk)."
ROW_TOO_LONG = f"a row may have {MAX_ROW_CHARACTERS:,} characters, and this has more."


class TextTable(Table):
    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            return self.options.encoding
        sample = self._sample()
        encoding = "utf-8" if sample.isascii() else _detect(sample)
        if encoding is None:
            raise BadFile(f"The file's encoding is not clear from its text. {ENCODING_ADVICE}")
        if not encoding.startswith("utf"):
            name = encoding.replace("cp12", "Windows-12")
            advice = "If letters look wrong, name its encoding with --encoding."
            self.note_once("encoding", f"The file was read as {name}. {advice}")
        return encoding

    def _sample(self) -> bytes:
        """Collect the first line, and those that are not plain ASCII, however far in they are."""
        with self.source.open() as stream:
            lines = iter(partial(stream.readline, SAMPLE_BYTES // 20), b"")
            sample = bytearray(next(lines, b""))
            for line in filterfalse(bytes.isascii, lines):
                sample += line
                if len(sample) > SAMPLE_BYTES:
                    break
        return bytes(sample)

    def read_text(self, *, by_line: bool = True) -> Generator[str]:
        """Decode the file in lines or, where one line may be the whole file, in chunks."""
        row, is_first = 1, True
        try:
            with (
                self.source.open() as raw,
                io.TextIOWrapper(raw, self.encoding, newline="") as stream,
            ):
                read = stream.readline if by_line else stream.read
                most = MAX_ROW_CHARACTERS + 1 if by_line else BLOCK_CHARACTERS
                while piece := read(most):
                    if len(piece) > MAX_ROW_CHARACTERS:
                        self.faults.stop(row, ROW_TOO_LONG)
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


def _detect(sample: bytes) -> str | None:
    """Ask chardet for the encoding, and give None if it is unsure."""
    ranking = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=ENCODINGS,
        compat_names=False,
        no_match_encoding=None,
    )
    scores = {each["encoding"]: each["confidence"] for each in ranking}
    best, read = ranking[0]["encoding"], partial(sample.decode, errors="replace")
    if best is None or best.startswith("utf"):
        return best
    # One damaged byte makes chardet rule out UTF-8, and any other answer garbles the rest.
    if sum(each > "\x7f" for each in read("utf-8")) >= 3 * read("utf-8").count("\ufffd"):
        return None
    lead = scores[best] - scores.get("cp1252", 0)
    if "cp1252" in scores and (lead < TIE or read(best) == read("cp1252")):
        return "cp1252"
    return best if lead >= CLEAR_LEAD else None
