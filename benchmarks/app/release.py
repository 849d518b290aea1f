"""This checkout beside an earlier release, in rounds that take turns. Each figure is a median."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from benchmarks.app.inputs import Texts, write_project
from benchmarks.app.load import Client, next_and_submit
from benchmarks.app.measuring import Figures, background, new_site
from benchmarks.app.side_by_side import cycle_rate
from tests.shared import ROOT

ROUNDS = 3
LIBRARY_ROWS = 30_000
# The release's own `pruning` is loaded first, and this checkout gives only the benchmark.
_TIME_LIBRARY = f"""
import json, sys, pruning
sys.path.insert(0, {str(ROOT)!r})
from benchmarks.app.library import time_library
from benchmarks.app.measuring import Figures
time_library({LIBRARY_ROWS}, int(sys.argv[1]), figures := Figures())
print(json.dumps(list(figures.values.items())))
"""


def time_beside(
    python: Path, databases: list[str], count: int, seed: int, figures: Figures
) -> None:
    values = defaultdict(list)
    versions = {"the release": python, "this checkout": Path(sys.executable)}
    for database in databases:
        with ExitStack() as stack:
            teams = {
                column: stack.enter_context(_team(interpreter, database, count, seed))
                for column, interpreter in versions.items()
            }
            for column, team in [*teams.items()] * ROUNDS:
                rate = cycle_rate(team, next_and_submit)
                values[column, f"cycles on {database}", "a second"].append(rate)
    for column, interpreter in [*versions.items()] * ROUNDS:
        timed = subprocess.check_output([interpreter, "-Pc", _TIME_LIBRARY, str(seed)])
        for (name, unit), value in json.loads(timed):
            values[column, name, unit].append(value)
    for (figures.column, name, unit), rounds in values.items():
        figures.add(name, median(rounds), unit)


@contextmanager
def _team(python: Path, database: str, count: int, seed: int) -> Iterator[list[Client]]:
    with new_site(database, python.with_name("reviewflow")) as site:
        write_project(site.folder, Texts(seed), count)
        site.run("create_project", "p", "--classes", "ok,scam")
        site.query("UPDATE labels_schedule SET enabled = FALSE")
        site.run("import_items", "p", "items.csv")
        joining = ("--project", "p", "--role", "reviewer", "--token")
        tokens = [site.run("add_user", f"r{n}", *joining) for n in range(8)]
        site.serve("--only", "web")
        with background(site):
            yield [Client(site.url, each) for each in tokens]
