"""The handwritten digits that come with scikit-learn, as tiny pictures."""

import base64
import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sklearn.datasets import load_digits

from labels.demo.example import Example
from labels.rules.flows import Flow


def digits() -> Example:
    data = load_digits()
    truth = {f"digit-{n:04}": str(digit) for n, digit in enumerate(data.target)}
    return Example(
        slug="demo-digits",
        name="Handwritten digits",
        description=(
            "scikit-learn's copy of the UCI handwritten digits, by E. Alpaydin and C. Kaynak. "
            "The past reviewers are simulated."
        ),
        guidelines="Which digit is this? Press that digit's key.",
        flow=Flow.TWO_THEN_TIEBREAK,
        classes=[str(digit) for digit in range(10)],
        items=[
            {"id": key, "picture": png_of(pixels)}
            for key, pixels in zip(truth, data.images, strict=True)
        ],
        truth=truth,
        warm_up=1000,
    )


def png_of(pixels: NDArray[np.float64]) -> str:
    file = io.BytesIO()
    Image.fromarray((255 - pixels * 255 / 16).astype(np.uint8)).save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
