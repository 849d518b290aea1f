import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_digits

from labels.rules.enums import FieldKind
from labels.training import Model
from labels.training.features import matrix
from labels.training.features.encoders import ENCODERS
from labels.training.features.folds import fingerprint
from labels.training.features.images import read_thumbnail
from labels.training.features.values import read_number
from tests.training.snapshots import image_uri, run_on

ODD_VALUES = [None, True, 10**400, 1e308, -math.inf, math.nan, "", "\ud83d\0", [], [[1]], {"a": 1}]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.text(), values, max_size=2),
    max_leaves=4,
)
TRUTH = np.arange(120) % 2


def telling_value(kind, label, random):
    match kind:
        case "number":
            return str(1e9 + 8 * label + random.normal())
        case "probability":
            return 0.1 + 0.6 * label + 0.2 * random.random()
        case "category":
            return [{"plan": "paid"}, 7][label]
        case "text":
            padding = "".join(map(chr, random.integers(0x4E00, 0x9FFF, 6)))
            return padding[:3] + ["明天开会", "中奖汇款"][label] + padding[3:]
        case "embedding":
            return random.normal(3 * label, size=4).tolist()
    return image_uri(random.integers(60, size=(9, 9)) + 150 * label * np.eye(9))


@pytest.fixture(scope="module")
def model_of_every_kind():
    random = np.random.default_rng(0)
    rows = [{kind: telling_value(kind, label, random) for kind in FieldKind} for label in TRUTH]
    return run_on(rows, {kind: kind for kind in FieldKind}, TRUTH).model


# The collector may come upon an earlier test's socket at any time.
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("kind", FieldKind)
def test_each_kind_is_learned_despite_odd_values(kind, monkeypatch):
    monkeypatch.setattr(matrix, "BATCH_SIZE", 10)
    random = np.random.default_rng(0)
    values = ODD_VALUES + [telling_value(kind, label, random) for label in TRUTH[len(ODD_VALUES) :]]
    rows = [{"value": value, "noise": random.normal()} for value in values]
    training = run_on(rows, {"value": kind, "noise": "number"}, TRUTH)
    assert training.figures["accuracy"] > 0.88


@settings(deadline=None, derandomize=True, max_examples=50)
@given(JSON)
def test_any_json_value_can_be_scored(model_of_every_kind, value):
    assert model_of_every_kind.score([dict.fromkeys(FieldKind, value)]).sum() == pytest.approx(1)


def test_every_kind_survives_storage(model_of_every_kind):
    random = np.random.default_rng(1)
    rows = [{kind: telling_value(kind, label, random) for kind in FieldKind} for label in (0, 1)]
    restored = Model.from_bytes(model_of_every_kind.to_bytes())
    assert (restored.score(rows) == model_of_every_kind.score(rows)).all()


def test_numbers_are_read_from_strings_and_the_rest_are_gaps():
    assert [read_number(value) for value in (" 2.5 ", True, 3)] == [2.5, 1, 3]
    assert all(math.isnan(read_number(value)) for value in ("n/a", "inf", 10**400, [1]))


def test_only_sound_images_in_the_web_formats_are_decoded():
    pixels = np.eye(20) * 255
    assert all(read_thumbnail(image_uri(pixels, name)) for name in ("PNG", "JPEG", "GIF", "WEBP"))
    assert not read_thumbnail(image_uri(pixels, "BMP"))
    assert not read_thumbnail(image_uri(pixels)[:80])


def test_handwritten_digits_get_a_strong_model():
    digits = load_digits()
    rows = [{"image": image_uri(255 - 15 * image)} for image in digits.images[:600]]
    training = run_on(rows, {"image": "image"}, digits.target[:600], n_classes=10)
    assert training.figures["accuracy"] > 0.96


def test_a_category_with_thousands_of_values_stays_small():
    rows = [{"user": item // 2, "x": item % 2, "empty": None} for item in range(6000)]
    labels = np.where(np.arange(6000) < 100, np.arange(6000) % 2, -1)
    training = run_on(rows, {"user": "category", "x": "number", "empty": "text"}, labels)
    assert training.model.classifiers[0].n_features_in_ == matrix.MAX_CATEGORIES + 1
    assert "The model found nothing to learn from in: empty." in training.notes


@pytest.mark.parametrize("kind", [FieldKind.NUMBER, FieldKind.CATEGORY])
def test_reading_a_column_at_once_is_reading_each_value(kind):
    rng, encoder = random.Random(0), ENCODERS[kind]()
    values = [None, 1, 1.0, -0.0, 2.5, 1e200, 10**400, float("nan"), True, "1", " A ", "", [1]]
    for _ in range(200):
        column = rng.choices(values, k=3)
        assert fingerprint(encoder.read_all(column)) == fingerprint(list(map(encoder.read, column)))
