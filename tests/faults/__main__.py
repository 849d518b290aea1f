import argparse
import json
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.faults.trial import run_trial

parser = argparse.ArgumentParser(description="32 clients against real processes that are killed.")
parser.add_argument(
    "--setup", choices=["embedded", "production"], help="default: one after the other"
)
parser.add_argument("--reviews", type=int, default=20_000)
parser.add_argument("--faults", type=int, default=100)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the homes and logs here")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    for setup in [options.setup] if options.setup else ["embedded", "production"]:
        (folder := (options.keep or Path(scratch)) / setup).mkdir(parents=True)
        sizes = {name: getattr(options, name) for name in ("reviews", "faults", "seed")}
        report = run_trial(setup, folder, **sizes, say=partial(print, file=sys.stderr))
        print(setup, json.dumps(report, indent=2))
