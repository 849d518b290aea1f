"""Made-up items with simulated reviewers, as recordings and as folders."""

import numpy as np

from labels.replay import Recording
from labels.rules.confidence import Vote
from labels.rules.enums import FieldKind
from labels.training import Content, FieldSpec
from tests.samples import write_csv
from tests.training.snapshots import public_items

CLASSES = ["ok", "scam"]
MIXED_TEAM = (0.95, 0.92, 0.88, 0.85, 0.75, 0.6)


def simulate(size, *, distance, share=0.5, team=(0.9,) * 6, seed=0):
    """A recording in which everybody voted on everything, and the true classes.

    The classes lie `distance` standard deviations apart on the field `x`.
    """
    random = np.random.default_rng(seed)
    truth = (random.random(size) < share).astype(int)
    rows = [{"x": round(x, 4)} for x in random.normal(distance * truth).tolist()]
    answers = truth[:, None] ^ (random.random((size, len(team))) > team)
    votes = [[Vote(*pair) for pair in enumerate(row)] for row in answers.tolist()]
    content = Content([FieldSpec("x", FieldKind.NUMBER)], CLASSES, rows)
    return Recording([f"i{n}" for n in range(size)], content, votes, []), truth


def simulate_on(data_set, seed, accuracy=0.9):
    """The same for a public set of numbers in two classes. Three of eight reviewers vote."""
    rows, truth = public_items(data_set)
    random = np.random.default_rng(seed)
    reviewers = np.argsort(random.random((len(truth), 8)))[:, :3]
    answers = truth[:, None] ^ (random.random(reviewers.shape) > accuracy)
    pairs = np.stack([reviewers, answers], axis=2).tolist()
    fields = [FieldSpec(name, FieldKind.NUMBER) for name in rows[0] if name != "id"]
    votes = [[Vote(*pair) for pair in row] for row in pairs]
    return Recording([row["id"] for row in rows], Content(fields, CLASSES, rows), votes, []), truth


def labels_of(simulation):
    return np.array([each.label for each in simulation.items])


def errors_by_class(simulation, truth):
    return np.bincount(truth, labels_of(simulation) != truth)


def write_folder(folder, recording, truth=None):
    folder.mkdir(exist_ok=True)
    items = zip(recording.ids, recording.content.rows, strict=True)
    write_csv(folder / "items.csv", [{"id": key} | row for key, row in items])
    votes = [
        {"item_id": key, "reviewer": f"r{vote.reviewer}", "label": CLASSES[vote.answer]}
        for key, own in zip(recording.ids, recording.votes, strict=True)
        for vote in own
    ]
    write_csv(folder / "votes.csv", votes)
    if truth is not None:
        pairs = zip(recording.ids, truth, strict=True)
        write_csv(
            folder / "truth.csv", [{"item_id": key, "label": CLASSES[at]} for key, at in pairs]
        )
    return folder
