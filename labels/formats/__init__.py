"""Reading and writing of users' files, without Django.

`open_table` opens any file as a `Table`. `ItemFile` and `ReviewFile` check a table and parse its
rows. Each format has one entry in `registry`. What only the importer needs is not listed here.
"""

from labels.formats.blocks import in_blocks
from labels.formats.export_columns import LabelRow, ReviewRow
from labels.formats.faults import BadFile, quote
from labels.formats.opening import open_table
from labels.formats.options import FileOptions
from labels.formats.registry import WRITERS, export_format, write_labels, write_rows
from labels.formats.schema.items import ItemFile
from labels.formats.schema.reviews import ReviewFile
from labels.formats.source import FileSource
from labels.formats.values import decode_data, decode_floats, display, encode_json

__all__ = [
    "WRITERS",
    "BadFile",
    "FileOptions",
    "FileSource",
    "ItemFile",
    "LabelRow",
    "ReviewFile",
    "ReviewRow",
    "decode_data",
    "decode_floats",
    "display",
    "encode_json",
    "export_format",
    "in_blocks",
    "open_table",
    "quote",
    "write_labels",
    "write_rows",
]
