"""The label-errors study's flags and verdicts: python -m benchmarks.label_errors"""

from collections import Counter

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues as peer_issues

from benchmarks.data import DATA
from pruning import find_label_issues, label_margins, panel_verdict

SETS = ("mnist", "cifar10", "cifar100", "imdb")
CHOICES = {
    "n_given": "given",
    "n_guessed": "proposed",
    "n_both": "both",
    "n_neutral": "both",
    "n_neither": "neither",
    "n_off-topic": "neither",
}


def panel_of(name):
    return pd.read_csv(DATA / "label_errors" / name / "review_counts.csv", index_col="item_id")


def verdicts_of(panel):
    counts = panel.filter(items=CHOICES).rename(columns=CHOICES)
    return [panel_verdict(votes) for votes in counts.to_dict("records")]


def scores_of(name):
    """The given labels and the probabilities, by id, where the study published them."""
    path = DATA / "label_errors" / name / "items.csv.gz"
    if not path.exists():
        return None
    items = pd.read_csv(path, index_col="id").sort_index()
    return items.pop("given_label").to_numpy(), items.to_numpy()


def main():
    for name in SETS:
        panel = panel_of(name)
        verdicts = Counter(verdicts_of(panel))
        errors = verdicts.total() - verdicts["non_error"]
        print(f"{name}: {errors} errors, {verdicts['correctable']} correctable, of {len(panel)}")
        if scores := scores_of(name):
            lowest = np.argsort(label_margins(*scores))[: len(panel)]
            print(
                f"  {panel.index.isin(lowest).sum()} of those have the {len(panel)} lowest margins"
            )
            # cleanlab refuses IMDB's probabilities, some of which exceed 1.
            tidy = scores[0], scores[1].clip(0, 1)
            masks = {
                "margin": find_label_issues(*scores, method="margin"),
                "cleanlab": peer_issues(*tidy, filter_by="low_normalized_margin", n_jobs=1),
            }
            for method, mask in masks.items():
                print(f"  {method}: {mask.sum()} flags, {mask[panel.index].sum()} of them reviewed")


if __name__ == "__main__":
    main()
