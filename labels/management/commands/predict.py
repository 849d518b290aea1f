from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from labels.errors import Invalid
from labels.formats import (
    FileOptions,
    ItemFile,
    decode_floats,
    export_format,
    in_blocks,
    write_rows,
)
from labels.management import base
from labels.management.output import write_file
from labels.training import Model


class Command(base.Command):
    help = "Score new rows with a model that was downloaded from a run. It needs no project."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("model", type=Path, help="a .skops file")
        parser.add_argument(
            "file", type=Path, help="rows with the project's fields, as CSV or JSONL"
        )
        parser.add_argument("--id-column", metavar="COLUMN", help="the column of the rows' ids")
        self.add_encoding_option(parser)
        parser.add_argument(
            "-o", "--output", required=True, type=Path, metavar="FILE", help=".csv or .jsonl"
        )

    def handle(self, *, model: Path, file: Path, output: Path, **options: Any) -> None:
        format, fitted = export_format(output.name), Model.from_bytes(model.read_bytes())
        reading = FileOptions(id_column=options["id_column"], encoding=options["encoding"])
        items = ItemFile(file, reading, fields=fitted.kinds, classes=fitted.classes)
        if missing := [name for name in fitted.features.useful if name not in items.field_names]:
            raise Invalid(
                f"The model needs these columns, which the file lacks: {', '.join(missing)}."
            )

        def rows() -> Iterator[list[object]]:
            for block in in_blocks(items):
                scores = fitted.score(decode_floats(each.data) for each in block)
                for record, own in zip(block, scores, strict=True):
                    yield [record.id, fitted.classes[own.argmax()], *own.round(6).tolist()]

        names = ["id", "predicted", *(f"p_{name}" for name in fitted.classes)]
        write_file(output, write_rows(format, names, rows()))
        self.stdout.write(f"Wrote {output}.")
