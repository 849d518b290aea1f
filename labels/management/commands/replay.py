from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from labels.errors import Invalid
from labels.formats import FileOptions, export_format, write_rows
from labels.management import base
from labels.management.output import whole_file
from labels.replay import read_recording, read_truth, run_flow
from labels.replay.report import ReplayRow, cost_lines, error_lines, rows_of
from labels.rules.flows import Flow

_INPUTS = ("items.csv", "votes.csv", "truth.csv")


class Command(base.Command):
    help = "Run a flow over recorded votes, to see what it would cost and how often it would err."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "folder",
            type=Path,
            metavar="DIR",
            help="a folder with items.csv, votes.csv and optionally truth.csv",
        )
        parser.add_argument(
            "--flow",
            required=True,
            choices=[flow.value for flow in Flow if not flow.rules.has_panel],
        )
        self.add_budget_option(parser)
        parser.add_argument(
            "--seed",
            type=int,
            default=0,
            metavar="S",
            help="the seed for shuffling the items and votes",
        )
        parser.add_argument(
            "--probabilities",
            metavar="PREFIX",
            help="read a model's probabilities: p_ reads the columns p_ok and p_scam",
        )
        self.add_encoding_option(parser)
        parser.add_argument(
            "-o", "--output", type=Path, metavar="FILE", help="write the labels to this file"
        )

    def handle(self, *, folder: Path, flow: str, output: Path | None, **options: Any) -> None:
        budget = self.budget_for(flow, options["budget"])
        format = export_format(output.name) if output else ""
        reading = FileOptions(probabilities=options["probabilities"], encoding=options["encoding"])
        recording = read_recording(folder, reading)
        truth = read_truth(folder, reading, recording.content.classes)
        if (
            output
            and output.name.lower() in _INPUTS
            and output.resolve().parent == folder.resolve()
        ):
            raise Invalid(f"{output} is one of the replay's own files. Choose another name.")
        # The file is opened first, so a path that cannot be written wastes no replay.
        with whole_file(output) if output else nullcontext() as file:
            simulation = run_flow(
                recording, Flow(flow), budget=budget, seed=options["seed"], progress=self.progress
            )
            rows = rows_of(recording, simulation)
            if file:
                file.writelines(write_rows(format, ReplayRow._fields, rows))
        errors = error_lines(rows, truth) if truth else []
        self.stdout.write("\n".join([*recording.notes, *cost_lines(simulation), *errors]))
        if output:
            self.stdout.write(f"Wrote {output}.")
