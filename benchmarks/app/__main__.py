import argparse
from pathlib import Path

from benchmarks.app.features import time_project
from benchmarks.app.footprint import time_footprint
from benchmarks.app.library import time_library
from benchmarks.app.measuring import Figures, new_site
from benchmarks.app.release import time_beside
from benchmarks.app.side_by_side import time_ours, time_peer
from benchmarks.app.varied import time_varied
from benchmarks.app.wide import time_wide

PARTS = ("features", "varied", "side-by-side", "wide", "footprint", "library", "release")
DATABASES = ("sqlite", "postgresql")

parser = argparse.ArgumentParser(description="Prints a table for each part. Run it alone.")
parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
parser.add_argument("--items", nargs="+", type=int, default=[1000, 10_000, 100_000, 1_000_000])
parser.add_argument("--compared-items", type=int, default=100_000, help="for side-by-side")
parser.add_argument("--varied-items", type=int, default=30_000)
parser.add_argument("--wide-items", type=int, default=150_000)
parser.add_argument(
    "--label-studio", type=Path, metavar="PYTHON", help="of an environment with it and gunicorn"
)
parser.add_argument(
    "--release", type=Path, metavar="PYTHON", help="of an environment with an earlier reviewflow"
)
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()


def features(figures: Figures) -> None:
    for database in options.databases:
        for count in options.items:
            figures.column = f"{database} {count:,}"
            with new_site(database) as site:
                time_project(site, count, options.seed, figures)


def side_by_side(figures: Figures) -> None:
    for database in options.databases:
        # Label Studio needs ten minutes for the reviews, so it gets them on its better one only.
        work = (options.compared_items, options.seed, figures)
        figures.column = f"reviewflow, {database}"
        with new_site(database) as site:
            time_ours(site, *work)
        if options.label_studio:
            figures.column = f"Label Studio, {database}"
            with new_site(database) as site:
                time_peer(site, options.label_studio, *work, with_reviews=database == "postgresql")


def wide(figures: Figures) -> None:
    figures.column = f"{options.wide_items:,} items"
    with new_site(options.databases[0]) as site:
        time_wide(site, options.wide_items, options.seed, figures)


def footprint(figures: Figures) -> None:
    with new_site("sqlite") as site:
        time_footprint(site, figures)


def varied(figures: Figures) -> None:
    for database in options.databases:
        figures.column = f"{database} {options.varied_items:,}"
        with new_site(database) as site:
            time_varied(site, options.varied_items, options.seed, figures)


def library(figures: Figures) -> None:
    for count in options.items:
        figures.column = f"{count:,} rows"
        time_library(count, options.seed, figures)


def release(figures: Figures) -> None:
    if options.release:
        work = (options.databases, options.compared_items, options.seed)
        time_beside(options.release, *work, figures)


for name in options.parts:
    figures = Figures()
    try:
        globals()[name.replace("-", "_")](figures)
    finally:
        print(figures.table(), end="\n\n", flush=True)
