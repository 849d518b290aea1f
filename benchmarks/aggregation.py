"""`aggregate` against majority vote and crowd-kit's Dawid-Skene, on the sets with votes alone.

pip install crowd-kit
python -m benchmarks.aggregation
"""

import timeit

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

from benchmarks.data import read
from pruning import aggregate

VOTE_SETS = ("votes_dog", "votes_web", "votes_product", "votes_trec")


def compare(name: str) -> dict:
    votes, truth = read(name, "votes.csv"), read(name, "truth.csv")
    (items, ids), (reviewers, _), (labels, classes) = (
        pd.factorize(votes[column], sort=True) for column in ("item_id", "reviewer", "label")
    )
    scored, true = ids.get_indexer(truth["item_id"]), classes.get_indexer(truth["label"])
    table = pd.DataFrame({"task": items, "worker": reviewers, "label": labels})
    counts = pd.crosstab(items, labels).to_numpy()
    leaders = counts == counts.max(axis=1, keepdims=True)
    # A tie counts as right by its share.
    figures = {"majority": 1 - (leaders / leaders.sum(axis=1, keepdims=True))[scored, true].mean()}
    methods = {
        "Dawid-Skene": lambda: DawidSkene().fit_predict(table).sort_index().to_numpy(),
        "aggregate": lambda: aggregate(items, reviewers, labels).posterior.argmax(axis=1),
    }
    for method, run in methods.items():
        figures[method] = np.mean(run()[scored] != true)
        figures[f"{method} s"] = min(timeit.repeat(run, number=1, repeat=5))
    return figures


def main() -> None:
    figures = pd.DataFrame({name: compare(name) for name in VOTE_SETS}).T
    figures.loc["mean"] = figures.mean()
    print(figures.round(4).to_string())


if __name__ == "__main__":
    main()
