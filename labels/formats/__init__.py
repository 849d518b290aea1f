"""Reading and writing of users' files, without Django.

A format is a `Table` subclass, a writer or both, each with one entry in `registry`.
"""

from labels.formats.answer_key import labels_by_id
from labels.formats.blocks import in_blocks
from labels.formats.export_columns import LabelRow, ReviewRow
from labels.formats.faults import BadFile, quote
from labels.formats.images import pictures
from labels.formats.opening import open_table
from labels.formats.options import FileOptions
from labels.formats.preview import Preview, preview_of
from labels.formats.registry import WRITERS, export_format, write_labels, write_rows
from labels.formats.schema.items import ItemFile, ItemRecord, NewField
from labels.formats.schema.leaks import REPEATS_LABEL, LabelEchoes
from labels.formats.schema.reviews import Details, ReviewFile, ReviewRecord, decode_details
from labels.formats.source import FileSource
from labels.formats.tables.table import Table
from labels.formats.values import (
    agrees_with,
    decode_data,
    decode_floats,
    decode_literals,
    display,
    encode_json,
    split_fields,
    with_fields,
)

__all__ = [
    "REPEATS_LABEL",
    "WRITERS",
    "BadFile",
    "Details",
    "FileOptions",
    "FileSource",
    "ItemFile",
    "ItemRecord",
    "LabelEchoes",
    "LabelRow",
    "NewField",
    "Preview",
    "ReviewFile",
    "ReviewRecord",
    "ReviewRow",
    "Table",
    "agrees_with",
    "decode_data",
    "decode_details",
    "decode_floats",
    "decode_literals",
    "display",
    "encode_json",
    "export_format",
    "in_blocks",
    "labels_by_id",
    "open_table",
    "pictures",
    "preview_of",
    "quote",
    "split_fields",
    "with_fields",
    "write_labels",
    "write_rows",
]
