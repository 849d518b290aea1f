"""Table 1 of Xing et al., and RobustClassifier on the same task: python -m benchmarks.htru2

5,000 simulated reviews in all, 45% of them flipped. The error is on the untouched rest.
"""

import argparse

import numpy as np
from cleanlab.classification import CleanLearning
from sklearn.linear_model import LogisticRegression
from xgboost import XGBClassifier

from benchmarks.data import load, over_seeds
from pruning import RankPruningClassifier, RobustClassifier

REVIEWS = 5000
# By true class.
EVEN, ONE_SIDED = (0.45, 0.45), (0, 0.4)
SMALL_TREES = {"n_estimators": 20, "max_depth": 2, "learning_rate": 0.1}
COLUMNS = {
    "vanilla": {"alpha": 0, "beta": 0},
    "prune all": {"alpha": 1, "beta": 0, "theta": 0},
    "suspicious": {"beta": 0},
    "suspicious and confident": {},
}
PAPER = {
    "single": [(0.062, 0.043), (0.073, 0.048), (0.059, 0.039), (0.059, 0.039)],
    "multi": [(0.043, 0.019), (0.073, 0.077), (0.042, 0.020), (0.038, 0.019)],
}


def reviewed(seed, X, truth, flow, flips=EVEN):
    """The rows that the reviews reach, their labels and votes, and the rest with its truth."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(truth))
    answers = truth[order[:REVIEWS], None] ^ (
        random.random((REVIEWS, 3)) < np.take(flips, truth[order[:REVIEWS], None])
    )
    costs = np.ones(REVIEWS, int) if flow == "single" else 2 + (answers[:, 0] != answers[:, 1])
    count = np.searchsorted(costs.cumsum(), REVIEWS, side="right")
    positive = (answers * (np.arange(3) < costs[:, None])).sum(axis=1)
    votes = np.column_stack([costs - positive, positive])[:count]
    return X[order[:count]], votes.argmax(axis=1), votes, X[order[count:]], truth[order[count:]]


def table_one(seed, X, truth, flow, flips, trees):
    rows, labels, _, rest, rest_truth = reviewed(seed, X, truth, flow, flips)
    results = {}
    for name, setting in COLUMNS.items():
        model = RankPruningClassifier(**setting, **trees, random_state=seed).fit(rows, labels)
        results[name] = 1 - model.score(rest, rest_truth)
    return results | {"chose to prune": model.pruning_helps_}


def default_model(seed, X, truth, flow):
    rows, labels, votes, rest, rest_truth = reviewed(seed, X, truth, flow)
    models = {
        "RobustClassifier": RobustClassifier(seed).fit(rows, labels, votes),
        "with unlabeled rows": RobustClassifier(seed).fit(rows, labels, votes, rest),
    }
    for name, base in [
        ("logistic", LogisticRegression()),
        ("boosting", XGBClassifier(**SMALL_TREES)),
    ]:
        peer = CleanLearning(base, seed=seed, find_label_issues_kwargs={"n_jobs": 1})
        models[f"cleanlab, {name}"] = peer.fit(rows, labels)
    return {name: np.mean(model.predict(rest) != rest_truth) for name, model in models.items()}


def print_table(errors, paper=None):
    for at, name in enumerate(COLUMNS):
        change = errors[name] - errors["vanilla"]
        line = f"  {name:<26}{errors[name].mean():.4f} (sd {errors[name].std():.3f})"
        line += f"   against vanilla {change.mean():+.4f} (se {change.sem():.4f})"
        print(line + (f"   paper {paper[at][0]:.3f} (sd {paper[at][1]:.3f})" if paper else ""))
    print(f"  the search chose to prune in {errors['chose to prune'].sum()} of {len(errors)} seeds")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--table-seeds", type=int, default=30)
    parser.add_argument("--seeds", type=int, default=200)
    options = parser.parse_args()
    X, truth = load("htru2")
    for flow, paper in PAPER.items():
        print(f"Table 1, {flow} review: 20 trees of depth 2")
        print_table(
            over_seeds(table_one, options.table_seeds, X, truth, flow, EVEN, SMALL_TREES), paper
        )
    print("Single review, 40% of the pulsars missed: the default 100 trees of depth 3")
    print_table(over_seeds(table_one, options.table_seeds, X, truth, "single", ONE_SIDED, {}))
    for flow in PAPER:
        print(f"The default model, {flow} review")
        for name, errors in over_seeds(default_model, options.seeds, X, truth, flow).items():
            print(f"  {name:<26}{errors.mean():.4f} (se {errors.sem():.4f}, sd {errors.std():.3f})")


if __name__ == "__main__":
    main()
