import sys
from fractions import Fraction

import pytest
import sklearn

from labels.training import Model, StaleModel, storage
from tests.training.snapshots import clusters, run_on

ROWS, _ = clusters(200)


@pytest.fixture(scope="module")
def model():
    labels = [1 < row["x"] < 5.5 for row in ROWS]
    return run_on(ROWS, {"x": "number"}, labels).model


def test_stored_trees_score_as_before(model):
    assert "boosting" in {part["name"] for part in model.classifiers[0].chosen_}
    assert (Model.from_bytes(model.to_bytes()).score(ROWS) == model.score(ROWS)).all()


def test_a_library_upgrade_makes_a_model_stale(model, monkeypatch):
    blob = model.to_bytes()
    monkeypatch.setattr(sklearn, "__version__", "99.0")
    with pytest.raises(StaleModel, match="other library versions"):
        Model.from_bytes(blob)


def test_damage_makes_a_model_stale(model):
    blob = model.to_bytes()
    for damaged in (b"", blob[:-300], blob[:100] + bytes(50) + blob[150:]):
        with pytest.raises(StaleModel):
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
