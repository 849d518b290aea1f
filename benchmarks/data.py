"""The public data sets as matrices, and simulated noise. True labels only ever score."""

from functools import cache

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.datasets import load_digits
from sklearn.feature_extraction.text import TfidfVectorizer

from labels.formats import FileOptions, ItemFile, decode_floats, open_table
from labels.replay import Recording, read_recording, read_truth
from labels.training import Content, FieldSpec
from pruning.arrays import Ints, Matrix
from tests.shared import SHARED

DATA = SHARED / "data"
CROWD_SETS = ("sentiment_polarity", "music_genre", "income94", "weather_amt", "rte")


def read(name: str, file: str) -> pd.DataFrame:
    return pd.read_csv(DATA / name / file, dtype=str, keep_default_na=False)


def load(name: str) -> tuple[Matrix, Ints]:
    """TF-IDF for texts, and otherwise standardised numbers beside one-hot categories."""
    if name == "digits":
        pixels, digits = load_digits(return_X_y=True)
        return pixels / 16, digits
    items = read(name, "items.csv").set_index("id")
    truth = read(name, "truth.csv").set_index("item_id")["label"].loc[items.index]
    labels = np.searchsorted(classes_of(name), truth)
    if "text" in items:
        return TfidfVectorizer().fit_transform(items.agg(" ".join, axis=1)), labels
    numbers = items.apply(pd.to_numeric, errors="coerce").dropna(axis=1)
    categories = [pd.get_dummies(items[column]) for column in items if column not in numbers]
    return np.hstack([(numbers - numbers.mean()) / numbers.std(), *categories]).astype(
        float
    ), labels


def classes_of(name: str) -> list[str]:
    files = [file for file in ("truth.csv", "votes.csv") if (DATA / name / file).exists()]
    return sorted({label for file in files for label in read(name, file)["label"]})


def load_votes(name: str) -> list[Ints]:
    """Each item's recorded answers."""
    votes = read(name, "votes.csv")
    votes["answer"] = np.searchsorted(classes_of(name), votes["label"])
    by_item = dict(list(votes.groupby("item_id")["answer"]))
    return [by_item[key].to_numpy() for key in read(name, "items.csv")["id"]]


@cache
def recorded(name: str):
    """The recording, and each item's true class as a position among the recording's classes."""
    recording, truth = (
        read_recording(DATA / name, FileOptions()),
        read_truth(DATA / name, FileOptions(), classes_of(name)),
    )
    return recording, np.array(
        [recording.content.classes.index(truth[each]) for each in recording.ids]
    )


@cache
def without_votes(name: str):
    """The same for a set that has only true labels, from which reviewers are then simulated."""
    items, classes = (
        ItemFile(
            open_table(DATA / name / "items.csv", FileOptions()),
            FileOptions(),
            fields={},
            classes=[],
        ),
        classes_of(name),
    )
    ids, rows = zip(*((each.id, decode_floats(each.data)) for each in items), strict=True)
    content = Content([FieldSpec(each.name, each.kind) for each in items.new_fields], classes, rows)
    truth = read_truth(DATA / name, FileOptions(), classes_of(name))
    return Recording(list(ids), content, [], []), np.array(
        [classes.index(truth[each]) for each in ids]
    )


def flip(truth: Ints, rate: float, kind: str, random: np.random.Generator) -> Ints:
    """`even` goes to any other class. `one-sided` goes to the majority, or to the next digit."""
    n_classes = truth.max() + 1
    if kind == "even":
        wrong = (truth + random.integers(1, n_classes, len(truth))) % n_classes
    else:
        wrong = np.bincount(truth).argmax() if n_classes == 2 else (truth + 1) % n_classes
    return np.where(random.random(len(truth)) < rate, wrong, truth)


def over_seeds(trial, seeds: int, *arguments) -> pd.DataFrame:
    """A row for each seed, from two processes of one thread each."""
    return pd.DataFrame(Parallel(2)(delayed(trial)(seed, *arguments) for seed in range(seeds)))
