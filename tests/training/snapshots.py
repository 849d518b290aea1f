"""Made-up items, simulated reviewers, and the public data sets, as snapshots."""

import base64
import io
from collections import defaultdict

import numpy as np
from PIL import Image

from labels.rules.confidence import Vote
from labels.rules.enums import FieldKind
from labels.training import Content, FieldSpec, Reviews, Snapshot, read_inputs, train
from tests.shared import read_rows, read_truth, shared_path


def run_on(rows, kinds, labels, n_classes=2, votes=None, classes=None, **arrays):
    """Without votes, the labels count as imported. Votes are counts, from a team of one kind."""
    labels, size = np.array(labels, dtype=int), len(rows)
    defaults = {
        "reviews": reviews_from(np.zeros((size, n_classes), dtype=int) if votes is None else votes),
        "given": labels if votes is None and "reviews" not in arrays else np.full(size, -1),
        "settled": np.zeros(size, dtype=bool),
        "fully_reviewed": np.zeros(size, dtype=bool),
    }
    fields = [FieldSpec(name, FieldKind(kind)) for name, kind in kinds.items()]
    content = Content(fields, classes or [str(at) for at in range(n_classes)], iter(rows))
    return train(Snapshot(n_classes, labels, **defaults | arrays), lambda: read_inputs(content))


def reviews_from(votes):
    """The counted votes in random order, all under one reviewer's number."""
    cells = np.random.default_rng(0).permutation(np.repeat(np.arange(votes.size), votes.ravel()))
    items, answers = np.divmod(cells, votes.shape[1])
    return Reviews(items, np.zeros_like(items), answers, np.zeros(len(items), dtype=bool))


def flags_of(training):
    return np.isin(np.arange(len(training.scores)), list(training.findings))


def clusters(size, distance=6.0, shares=(0.5, 0.5), seed=0):
    """Rows with a number `x` that lies near `distance` times the true class."""
    random = np.random.default_rng(seed)
    truth = random.choice(len(shares), size, p=shares)
    return [{"x": float(x)} for x in random.normal(distance * truth)], truth


def simulated_answers(truth, error_rate=0.1, seed=1):
    """Three answers for each item of two classes."""
    wrong = np.random.default_rng(seed).random((len(truth), 3)) < error_rate
    return truth[:, None] ^ wrong


def two_then_tiebreak(answers, n_classes=2):
    votes = np.eye(n_classes, dtype=int)[answers]
    votes[answers[:, 0] == answers[:, 1], 2] = 0
    return votes.sum(axis=1), votes.sum(axis=1).argmax(axis=1)


def suspicions(training, labels, votes=None):
    """As the app computes them. Without votes, the labels count as imported."""
    values = []
    for item, label in enumerate(labels):
        answers = [] if votes is None else np.repeat(range(votes.shape[1]), votes[item])
        given = label if votes is None else None
        own = [Vote(0, answer) for answer in answers]
        posterior = training.posterior_model.posterior(training.scores[item].tolist(), own, given)
        values.append(training.posterior_model.suspicion(posterior, label))
    return np.array(values)


def image_uri(pixels, file_format="PNG"):
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(pixels, dtype=np.uint8)).save(buffer, file_format)
    return f"data:image/{file_format.lower()};base64,{base64.b64encode(buffer.getvalue()).decode()}"


def public_items(data_set):
    rows, truth = read_rows(shared_path(f"data/{data_set}/items.csv")), read_truth(data_set)
    classes = sorted(set(truth.values()))
    return rows, np.array([classes.index(truth[row["id"]]) for row in rows])


def real_answers(data_set, rows):
    """Three of each item's recorded votes, in random order."""
    votes = read_rows(shared_path(f"data/{data_set}/votes.csv"))
    classes = sorted({vote["label"] for vote in votes})
    by_item = defaultdict(list)
    for vote in votes:
        by_item[vote["item_id"]].append(classes.index(vote["label"]))
    random = np.random.default_rng(0)
    return np.array([random.permutation(by_item[row["id"]])[:3] for row in rows])
