"""A look at a workbook's XML, for what openpyxl would choke on."""

import re
import zipfile

from labels.formats.blocks import chunks_of
from labels.formats.faults import BadFile, quote
from labels.formats.limits import MAX_ROW_CHARACTERS, MAX_WORKBOOK_TEXT

# Styles and the like are parsed whole, which takes many times their size.
_MOST_OTHER_XML = 20_000_000
_NEVER_READ = re.compile("pivotcache/|calcchain")
_ROW = re.compile(rb"<(?:\w+:)?row")


def check_parts(archive: zipfile.ZipFile) -> None:
    """Refuses a part that would not fit in memory."""
    for part in archive.infolist():
        name = part.filename.lower()
        if not name.endswith((".xml", ".rels")) or _NEVER_READ.search(name):
            continue
        if "worksheets/" in name:
            _check_sheet(archive, part)
        elif part.file_size > (MAX_WORKBOOK_TEXT if "sharedstrings" in name else _MOST_OTHER_XML):
            raise BadFile(f"The workbook's {quote(name)} is too large. Save it as CSV.")


def _check_sheet(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> None:
    row_bytes = 0
    with archive.open(part) as stream:
        for chunk in chunks_of(stream):
            row_bytes = 0 if _ROW.search(chunk) else row_bytes + len(chunk)
            if row_bytes > MAX_ROW_CHARACTERS:
                raise BadFile(
                    f"A row may have {MAX_ROW_CHARACTERS:,} characters, and one has more."
                )
