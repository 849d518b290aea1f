import random

import pytest
from sklearn.metrics import roc_auc_score

from tests.samples import write_csv
from tests.shared import read_rows, read_truth, shared_path

pytestmark = pytest.mark.one_database


def test_four_commands_rank_the_wrong_labels_of_a_noisy_csv(site):
    truth, rows = read_truth("sms_spam"), read_rows(shared_path("data/sms_spam/items.csv"))
    flipped = set(random.Random(0).sample(sorted(truth), len(truth) // 10))
    for row in rows:
        row["label"] = "spam" if (truth[row["id"]] == "spam") != (row["id"] in flipped) else "ham"

    site.run("create_project", "sms")
    site.run(
        "import_items", "sms", write_csv(site.folder / "noisy.csv", rows), "--label-column", "label"
    )
    site.run("retrain", "sms")
    site.run("export_labels", "sms", "-o", "out.csv")

    exported = read_rows(site.folder / "out.csv")
    assert [(row["id"], row["label"]) for row in exported] == [
        (row["id"], row["label"]) for row in rows
    ]
    is_wrong = [row["id"] in flipped for row in exported]
    auc = roc_auc_score(is_wrong, [float(row["suspicion"]) for row in exported])
    flags = {row["id"]: row["proposed"] for row in exported if row["flagged"] == "true"}
    print(
        f"AUC {auc:.3f}; {len(flipped & set(flags))} of {len(flags)} flags; {len(flipped)} flipped"
    )
    assert auc > 0.98
    assert len(flipped & set(flags)) > 0.85 * max(len(flags), len(flipped))
    assert all(flags[key] == truth[key] for key in flipped & set(flags))
