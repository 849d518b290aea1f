"""How well suspicion and confidence fit the two-then-tie-break labels of the five crowd sets.

python -m benchmarks.confidence [--seeds 10]
"""

import argparse

import numpy as np
import pandas as pd

from benchmarks.activelab import as_table, crowdlab, out_of_sample
from benchmarks.data import CROWD_SETS, over_seeds, recorded
from labels.replay import run_flow
from labels.rules.flows import Flow

WORST_SHARE = 0.05


def trial(seed: int, name: str) -> dict:
    recording, truth = recorded(name)
    simulation = run_flow(recording, Flow.TWO_THEN_TIEBREAK, seed=seed)
    simulation.retrain()
    items, bayes = simulation.items, simulation.training.posterior_model
    labels = np.array([each.label for each in items])
    is_right = labels == truth
    confidence = 1 - np.array(
        [bayes.suspicion(simulation.posterior(each), each.label) for each in items]
    )
    agreeing = np.array([each.answers.count(each.label) / len(each.votes) for each in items])
    table = as_table([each.votes for each in items])
    quality = crowdlab(table, out_of_sample(recording, labels), "majority_vote")

    def wrong_among_worst(trust: np.ndarray) -> float:
        return 1 - is_right[np.argsort(trust)[: int(WORST_SHARE * len(trust))]].mean()

    return {
        "wrong of worst": wrong_among_worst(confidence),
        "by CROWDLAB": wrong_among_worst(quality["consensus_quality_score"].to_numpy()),
        "Brier": np.square(confidence - is_right).mean(),
        "by agreement": np.square(agreeing - is_right).mean(),
        "given 0.9": np.mean(confidence >= 0.9),
        "given 0.9, right": np.mean((confidence >= 0.9) & is_right),
    }


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=10)
    seeds = parser.parse_args().seeds
    means = pd.DataFrame({name: over_seeds(trial, seeds, name).mean() for name in CROWD_SETS}).T
    means.loc["mean"] = means.mean()
    means["of those, right"] = means.pop("given 0.9, right") / means["given 0.9"]
    print(means.round(3).to_string())


if __name__ == "__main__":
    main()
