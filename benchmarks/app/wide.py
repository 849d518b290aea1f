"""Retraining at the paper's scale: 1,000 fields, which become 3,000 columns."""

import numpy as np
import pyarrow as pa
import pyarrow.csv
import xgboost

from benchmarks.app.measuring import Figures, seconds_of
from tests.sites import Site

NUMBERS, CATEGORIES, VALUES = 800, 200, 11


def time_wide(site: Site, count: int, seed: int, figures: Figures) -> None:
    rng = np.random.default_rng(seed)
    numbers = rng.standard_normal((count, NUMBERS), dtype=np.float32).round(2)
    codes = rng.integers(VALUES, size=(count, CATEGORIES), dtype=np.int8)
    signal = (
        numbers[:, :20].sum(axis=1) / 2 + numbers[:, 20] * numbers[:, 21] + 2 * (codes[:, 0] < 3)
    )
    is_flipped = rng.random(count) < 0.1
    labels = (signal > 1.5) != is_flipped
    columns = {
        "id": np.arange(count),
        "label": np.where(labels, "scam", "ok"),
        **{f"n{at}": numbers[:, at] for at in range(NUMBERS)},
        **{f"c{at}": pa.array(list("abcdefghijk")).take(codes[:, at]) for at in range(CATEGORIES)},
    }
    pyarrow.csv.write_csv(pa.table(columns), site.folder / "wide.csv")
    del columns

    indicators = np.eye(VALUES, dtype=np.float32)[codes].reshape(count, -1)
    matrix = np.hstack([numbers, indicators])
    figures.add(
        "one plain XGBoost fit",
        seconds_of(lambda: xgboost.XGBClassifier().fit(matrix, labels)),
        "s",
    )
    matrix = indicators = numbers = None

    site.run("create_project", "p")
    figures.command(
        "import_items",
        site,
        "import_items",
        "p",
        "wide.csv",
        "--label-column",
        "label",
        memory=True,
    )
    figures.command("retrain", site, "retrain", "p", memory=True)
    flagged = np.array([row["flagged"] for row in site.export().values()])
    figures.add("flags that are flipped labels", 100 * is_flipped[flagged].mean(), "%")
    figures.add("flipped labels that are flagged", 100 * flagged[is_flipped].mean(), "%")
