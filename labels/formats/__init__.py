"""Reading and writing of users' files, without Django.

A format is one module, with a `Table` subclass and a writer, and one entry in `registry.FORMATS`.
"""

from labels.formats.answer_key import labels_by_id
from labels.formats.blocks import batched, in_blocks
from labels.formats.export import LabelRow
from labels.formats.faults import BadFile
from labels.formats.items import ItemFile, ItemRecord, NewField
from labels.formats.leaks import REPEATS_LABEL, LabelEchoes
from labels.formats.options import FileOptions
from labels.formats.preview import Preview, preview_of
from labels.formats.registry import export_format, write_labels, write_rows
from labels.formats.reviews import ReviewFile, ReviewRecord
from labels.formats.values import (
    agrees_with,
    decode_data,
    decode_floats,
    display,
    encode_json,
    split_fields,
    with_fields,
)

__all__ = [
    "REPEATS_LABEL",
    "BadFile",
    "FileOptions",
    "ItemFile",
    "ItemRecord",
    "LabelEchoes",
    "LabelRow",
    "NewField",
    "Preview",
    "ReviewFile",
    "ReviewRecord",
    "agrees_with",
    "batched",
    "decode_data",
    "decode_floats",
    "display",
    "encode_json",
    "export_format",
    "in_blocks",
    "labels_by_id",
    "preview_of",
    "split_fields",
    "with_fields",
    "write_labels",
    "write_rows",
]
