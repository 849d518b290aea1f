"""A test set of digits with some labels made wrong, and models to rank on it."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from labels.demo.digits import png_of

SLUG = "demo-test-set"
CLASSES = [str(digit) for digit in range(10)]
SETTINGS = {
    "name": "Cleaning a test set",
    "description": (
        "Handwritten digits by E. Alpaydin and C. Kaynak, with some labels made wrong on purpose. "
        "The past reviewers are simulated."
    ),
    "guidelines": "Which digit is this? Say **both** if it could be either, or **neither**.",
}
SIZE = 400
WRONG_SHARE = 0.07
# The simulated panel stops early, which leaves some flags for the demo's people.
VOTES = 110

Rows = list[dict[str, object]]


def digits_with_wrong_labels() -> tuple[Rows, Rows, dict[str, str]]:
    """The items with a model's probabilities, three models' predictions, and the true labels."""
    data, random = load_digits(), np.random.default_rng(0)
    held, others = np.split(random.permutation(len(data.target)), [SIZE])
    pixels, truth = data.data / 16, data.target
    given = np.where(random.random(len(truth)) < WRONG_SHARE, (truth + 5) % 10, truth)
    logistic = LogisticRegression(max_iter=500)
    models = {
        "logistic": logistic,
        "nearest neighbour": KNeighborsClassifier(1),
        "naive Bayes": GaussianNB(var_smoothing=0.1),
    }
    predicted = {
        name: model.fit(pixels[others], given[others]).predict(pixels[held])
        for name, model in models.items()
    }

    ids = [f"digit-{at:04}" for at in held]
    items: Rows = [
        {"id": key, "picture": png_of(data.images[at]), "label": str(given[at])}
        | {f"p_{name}": value for name, value in zip(CLASSES, probabilities, strict=True)}
        for key, at, probabilities in zip(
            ids, held, logistic.predict_proba(pixels[held]).round(5).tolist(), strict=True
        )
    ]
    predictions: Rows = [
        {"id": key} | {name: str(own[row]) for name, own in predicted.items()}
        for row, key in enumerate(ids)
    ]
    return items, predictions, {key: str(truth[at]) for key, at in zip(ids, held, strict=True)}
