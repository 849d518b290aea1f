"""Rows that are stored with a model, to check that other library versions score them alike.

They are made up, because a model must hold no item's content.
"""

import base64
import io
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from labels.training.features import encoders
from labels.training.features.matrix import Batch, Features

ROWS = 8
_WORDS = ("Fee", "first,", "STRAßE", "déjà", "0049301234567", "你好", "привет!", "ﬁn", "3.5", "🙂")


def make_up_rows(features: Features) -> str:
    """Make up a few rows that suit the fields, as JSON."""
    random = np.random.default_rng(0)
    columns = {name: _values_for(each, random) for name, each in features.encoders.items()}
    return json.dumps([{name: columns[name][at] for name in columns} for at in range(ROWS)])


def read_rows(features: Features, rows: str) -> Batch:
    """Read the rows, with each made-up word or category swapped for one that the model has."""
    (batch,) = features.read(json.loads(rows))
    for name in features.useful:
        if isinstance(encoder := features.encoders[name], encoders.CategoryEncoder):
            hashes = batch.columns[name].indices
            hashes[:] = encoder.columns[hashes % len(encoder.columns)]
    return batch


def _values_for(encoder: encoders.Encoder[Any], random: np.random.Generator) -> Sequence[object]:
    match encoder:
        case encoders.ImageEncoder():
            return [_image(random) for _ in range(ROWS)]
        case encoders.EmbeddingEncoder(centre=centre, spread=spread):
            noise = random.normal(size=(ROWS, len(centre))) / np.sqrt(len(centre))
            return list((centre + spread * noise).tolist())
        case encoders.ProbabilityEncoder():
            return list(random.random(ROWS).tolist())
        case encoders.NumberEncoder(centre=centre, spread=spread):
            return list(random.normal(centre, spread / 2, ROWS).tolist())
    return [" ".join(random.choice(_WORDS, 6)) for _ in range(ROWS)]


def _image(random: np.random.Generator) -> str:
    Image.frombytes("RGB", (20, 20), random.bytes(1200)).save(file := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
