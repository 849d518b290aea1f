"""The gated flow where the model is strong, with simulated reviewers who are wrong 10% of the time.

python -m benchmarks.strong_gate [--seeds 40] [--sets htru2 sms_spam weak]

`weak` is the opposite case: generated items, a weak model, and reviewers who are wrong 20% of the
time.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.data import over_seeds, without_votes
from labels.replay import run_flow
from labels.rules.confidence import Vote
from labels.rules.flows import Flow
from tests.replay.crowds import simulate

REVIEWERS = 8
ERROR_RATE = 0.1


def with_simulated_votes(name: str, seed: int):
    if name == "weak":
        return simulate(2000, distance=1.3, team=(0.8,) * 6, seed=seed)
    silent, truth = without_votes(name)
    random = np.random.default_rng(seed)
    reviewers = np.argsort(random.random((len(truth), REVIEWERS)))[:, :3]
    answers = truth[:, None] ^ (random.random(reviewers.shape) < ERROR_RATE)
    rows = zip(reviewers.tolist(), answers.tolist(), strict=True)
    return replace(silent, votes=[list(map(Vote, *row, strict=True)) for row in rows]), truth


def trial(seed: int, name: str) -> dict:
    recording, truth = with_simulated_votes(name, seed)
    figures = {}
    for flow in (Flow.TWO_THEN_TIEBREAK, Flow.GATED):
        simulation = run_flow(recording, flow, seed=seed)
        is_wrong = np.array([each.label for each in simulation.items]) != truth
        figures[f"{flow} reviews"] = simulation.reviews / len(truth)
        for at, label in enumerate(recording.content.classes):
            figures[f"{flow} errors on {label}"] = (is_wrong & (truth == at)).sum()
    return figures | {"failed audits": simulation.failed_audits}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--sets", nargs="+", default=("htru2", "sms_spam"))
    options = parser.parse_args()
    for name in options.sets:
        trials = over_seeds(trial, options.seeds, name)
        print(name, trials.agg(["mean", "sem"]).T.round(3), sep="\n", flush=True)


if __name__ == "__main__":
    main()
