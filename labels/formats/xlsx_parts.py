"""A look at a workbook's XML, for what openpyxl would choke on or pass over in silence."""

import re
import zipfile
from collections.abc import Iterator

from labels.formats.blocks import chunks_of
from labels.formats.faults import BadFile, quote
from labels.formats.limits import MAX_ROW_CHARACTERS, MAX_WORKBOOK_TEXT

# Styles and the like are parsed whole, which takes many times their size.
_MOST_OTHER_XML = 20_000_000
_NEVER_READ = re.compile("pivotcache/|calcchain")
_ROW = re.compile(rb"<(?:\w+:)?row")
_SILENT_GAPS = {
    re.compile(rb'<mergeCell ref="[A-Z]+(\d+):[A-Z]+(?!\1")'): (
        "The workbook has cells that are merged over several rows. Only the first has the value."
    ),
    re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>"): (
        "The workbook has formulas with no value, which were read as empty. "
        "If they were never computed, open it in a spreadsheet and save it."
    ),
}


def inspect_parts(archive: zipfile.ZipFile) -> Iterator[str]:
    """Gives notes for the user, and refuses a part that would not fit in memory."""
    for part in archive.infolist():
        name = part.filename.lower()
        if not name.endswith((".xml", ".rels")) or _NEVER_READ.search(name):
            continue
        if "worksheets/" in name:
            yield from _inspect_sheet(archive, part)
        elif part.file_size > (MAX_WORKBOOK_TEXT if "sharedstrings" in name else _MOST_OTHER_XML):
            raise BadFile(f"The workbook's {quote(name)} is too large. Save it as CSV.")


def _inspect_sheet(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[str]:
    row_bytes = 0
    with archive.open(part) as stream:
        for chunk in chunks_of(stream):
            row_bytes = 0 if _ROW.search(chunk) else row_bytes + len(chunk)
            if row_bytes > MAX_ROW_CHARACTERS:
                raise BadFile(
                    f"A row may have {MAX_ROW_CHARACTERS:,} characters, and one has more."
                )
            yield from (note for pattern, note in _SILENT_GAPS.items() if pattern.search(chunk))
