"""Error against reviews for every flow on the five crowd sets, with ActiveLab beside them.

python -m benchmarks.spending [--seeds 10] [--only gated "adaptive 1.25"] [--plot FILE.svg]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.activelab import replay_activelab
from benchmarks.data import CROWD_SETS, recorded
from benchmarks.plot import draw_curves
from labels.replay import run_flow
from labels.rules.flows import Flow

BUDGETS = (1.18, 1.25, 1.5, 2.3)
METHODS = (
    *("single", "two_then_tiebreak", "gated"),
    *(f"adaptive {budget}" for budget in BUDGETS),
    *(f"ActiveLab {budget}" for budget in BUDGETS[1:]),
)


def trial(method: str, name: str, seed: int) -> dict:
    recording, truth = recorded(name)
    kind, _, budget = method.partition(" ")
    if kind == "ActiveLab":
        labels, reviews = replay_activelab(recording, float(budget), seed)
    else:
        simulation = run_flow(recording, Flow(kind), budget=float(budget or 1), seed=seed)
        labels, reviews = [each.label for each in simulation.items], simulation.reviews
    error = np.mean(np.array(labels) != truth)
    return {"method": method, "set": name, "error": error, "reviews": reviews / len(truth)}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--only", nargs="+", default=METHODS)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    means = {}
    for method in options.only:
        jobs = [(method, name, seed) for name in CROWD_SETS for seed in range(options.seeds)]
        trials = pd.DataFrame(Parallel(2)(delayed(trial)(*job) for job in jobs))
        by_set = trials.groupby("set", sort=False)[["error", "reviews"]].mean()
        means[method] = tuple(by_set.mean()[["reviews", "error"]])
        cells = [f"{row.error:.3f} ({row.reviews:.2f})" for row in by_set.itertuples()]
        reviews, error = means[method]
        print(f"{method:18}", *cells, f"mean {error:.4f} ({reviews:.3f})", sep="  ", flush=True)
    if options.plot:
        options.plot.write_text(draw_curves(means))


if __name__ == "__main__":
    main()
