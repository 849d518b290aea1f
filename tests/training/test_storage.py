import io
import sys
import zipfile
from fractions import Fraction

import numpy as np
import pytest
import sklearn
import xgboost

from labels.training import Model, StaleModel, storage
from labels.training.features import encoders, images, matrix
from tests.training.snapshots import clusters, image_uri, run_on

ROWS, _ = clusters(200)


@pytest.fixture(scope="module")
def model():
    labels = [1 < row["x"] < 5.5 for row in ROWS]
    return run_on(ROWS, {"x": "number"}, labels).model


def test_stored_trees_score_as_before(model):
    assert "boosting" in {part["name"] for part in model.classifiers[0].chosen_}
    assert (Model.from_bytes(model.to_bytes()).score(ROWS) == model.score(ROWS)).all()


@pytest.fixture(scope="module")
def varied_model():
    rows = [
        row
        | {
            "text": f"{'send the fee' if row['x'] > 3 else 'a bike for sale'} Zebulon {at}",
            "country": "DE" if at % 3 else "FR",
            "vector": [row["x"], at % 7],
            "photo": image_uri(np.eye(4) * 30 * abs(row["x"])),
            "p_0": 1 - (row["x"] > 2) * 0.9,
            "p_1": (row["x"] > 2) * 0.9,
        }
        for at, row in enumerate(ROWS)
    ]
    kinds = {"x": "number", "text": "text", "country": "category", "vector": "embedding"}
    kinds |= {"photo": "image", "p_0": "probability", "p_1": "probability"}
    return run_on(rows, kinds, [row["x"] > 3 for row in rows]).model


@pytest.fixture
def upgrade(monkeypatch):
    """Call it once the model is stored. It gives a pattern for the versions in a message."""
    then = sklearn.__version__

    def upgrade():
        monkeypatch.setattr(sklearn, "__version__", "99.0")
        return rf"made with scikit-learn {then}, skops .* this is scikit-learn 99\.0, skops"

    return upgrade


def test_a_model_that_scores_as_before_loads_after_an_upgrade(model, upgrade):
    blob = model.to_bytes()
    upgrade()
    assert (Model.from_bytes(blob).score(ROWS) == model.score(ROWS)).all()


def test_trees_that_score_otherwise_are_refused_with_the_versions(model, upgrade, monkeypatch):
    blob, predict = model.to_bytes(), xgboost.Booster.inplace_predict
    monkeypatch.setattr(xgboost.Booster, "inplace_predict", lambda *a, **k: 0.9 * predict(*a, **k))
    with pytest.raises(StaleModel, match=f"no longer gives the same scores.*{upgrade()}"):
        Model.from_bytes(blob)


@pytest.mark.parametrize(
    ("owner", "name", "changed"),
    [
        (encoders, "WORD", r"\w\w+"),
        (encoders, "normalize", lambda terms: terms),
        (images, "_grey", lambda image: image.getchannel(0)),
        (matrix, "folds_of", lambda texts, fingerprints: fingerprints * 0),
    ],
)
def test_features_that_are_read_otherwise_are_refused(
    varied_model, monkeypatch, owner, name, changed
):
    blob = varied_model.to_bytes()
    assert Model.from_bytes(blob).classes == ["0", "1"]
    monkeypatch.setattr(owner, name, changed)
    with pytest.raises(StaleModel, match="no longer gives the same scores"):
        Model.from_bytes(blob)


def test_a_model_that_a_library_cannot_load_is_refused_with_the_versions(
    model, upgrade, monkeypatch
):
    blob = model.to_bytes()
    monkeypatch.delattr(xgboost.Booster, "inplace_predict")
    with pytest.raises(StaleModel, match=f"cannot be loaded.*{upgrade()}"):
        Model.from_bytes(blob)


def test_a_model_with_no_check_rows_loads_only_with_the_same_versions(model, upgrade, monkeypatch):
    monkeypatch.setattr(model, "_check", None)
    blob = storage.dump(model)
    assert (Model.from_bytes(blob).score(ROWS) == model.score(ROWS)).all()
    with pytest.raises(StaleModel, match=f"no rows to check.*{upgrade()}"):
        Model.from_bytes(blob)


def test_a_stored_model_holds_no_text_of_an_item(varied_model):
    with zipfile.ZipFile(io.BytesIO(varied_model.to_bytes())) as archive:
        content = b"".join(map(archive.read, archive.namelist())).lower()
    assert b"country" in content
    assert b"zebulon" not in content


def test_damage_makes_a_model_stale(model):
    blob = model.to_bytes()
    for damaged in (b"", blob[:-300], blob[:100] + bytes(50) + blob[150:]):
        with pytest.raises(StaleModel, match="damaged"):
            Model.from_bytes(damaged)


def untrusted_model():
    model = Model.__new__(Model)
    model.features = Fraction(1)
    return model


@pytest.mark.parametrize("content", [[1, 2], untrusted_model()])
def test_only_a_model_made_of_trusted_types_loads(content):
    with pytest.raises(StaleModel):
        Model.from_bytes(storage.dump(content))


def test_without_xgboost_a_run_says_so_and_its_model_loads(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    training = run_on(ROWS, {"x": "number"}, [row["x"] > 3 for row in ROWS])
    assert any("XGBoost" in note for note in training.notes)
    assert Model.from_bytes(training.model.to_bytes()).score([{"x": 6}])[0, 1] > 0.9
