from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from labels.actions.learning.predicting import score_file
from labels.formats import FileOptions, FileSource, export_format, write_rows
from labels.management import base
from labels.management.output import write_file
from labels.training import Model


class Command(base.Command):
    help = "Score new rows with a model that was downloaded from a run. It needs no project."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("model", type=Path, help="a .skops file")
        parser.add_argument("file", type=Path, help="rows with the project's fields, as for import")
        parser.add_argument("--id-column", metavar="COLUMN", help="the column of the rows' ids")
        self.add_encoding_option(parser)
        self.add_output_option(parser)

    def handle(self, *, model: Path, file: Path, output: Path, **options: Any) -> None:
        format, fitted = export_format(output.name), Model.from_bytes(model.read_bytes())
        reading = FileOptions(options["id_column"], label_column="", encoding=options["encoding"])
        rows = (
            [key, fitted.classes[scores.index(max(scores))], *scores]
            for key, scores in score_file(fitted, FileSource.at(file), reading)
        )
        names = ["id", "predicted", *(f"p_{name}" for name in fitted.classes)]
        write_file(output, write_rows(format, names, rows))
        self.stdout.write(f"Wrote {output}.")
