"""Table 3 of Xing et al. on real people's votes: python -m benchmarks.crowd_table

Each seed draws the items' votes in random order, trains on 70% of the items, and scores the rest
against their first review, their two-then-tie-break label and the truth.
"""

import argparse

import numpy as np

from benchmarks.data import CROWD_SETS, load, load_votes, over_seeds
from pruning import RankPruningClassifier, compare_training


def trial(seed, X, truth, votes):
    random = np.random.default_rng(seed)
    drawn = np.array([np.resize(random.permutation(answers), 3) for answers in votes])
    # With no expert here, three different answers keep the first.
    first, final = drawn[:, 0], np.where(drawn[:, 1] == drawn[:, 2], drawn[:, 1], drawn[:, 0])
    train, test = np.split(random.permutation(len(truth)), [int(0.7 * len(truth))])
    tests = {"single": first, "multi": final, "truth": truth}
    table = compare_training(
        X[train],
        first[train],
        final[train],
        {name: (X[test], labels[test]) for name, labels in tests.items()},
        RankPruningClassifier(n_estimators=50, max_depth=4, random_state=seed),
    )
    results = {}
    for training, metrics in table.items():
        results |= {(f"{name} AUC", training): metrics[name].auc for name in tests} | {
            ("single R@P=0.9", training): metrics["single"].recall_at[0.9],
            ("single R@P=0.8", training): metrics["single"].recall_at[0.8],
            ("truth error", training): metrics["truth"].error,
        }
    return results


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=10)
    seeds = parser.parse_args().seeds
    for name in CROWD_SETS:
        means = over_seeds(trial, seeds, *load(name), load_votes(name)).mean().to_dict()
        print(f"{name:<20}  first  multi pruned")
        for figure in dict.fromkeys(figure for figure, _ in means):
            row = (f"{means[figure, training]:7.3f}" for training in ("first", "multi", "pruned"))
            print(f"  {figure:<18}{''.join(row)}", flush=True)


if __name__ == "__main__":
    main()
