"""Axes along which rows fall apart by themselves, found with no labels."""

from itertools import pairwise

import numpy as np
from scipy.special import expit

from pruning.arrays import Floats

SAMPLE_ROWS = 2500
FAMILY_SIZE = 80
PURSUIT_STEPS = 2
# Added to the covariance: little gives Fisher's direction between two clumps, and much gives the
# line between their centres.
RIDGES = (0.1, 100.0)
# Each stretch of the rows has a cut, at its widest gap. They crowd toward the ends, where a rare
# class is.
N_CUTS = 63
STRETCH_EDGES = expit(np.linspace(-4.6, 4.6, N_CUTS + 1))


def find_axes(rows: Floats, seed: int) -> list[Floats]:
    """Find families of axes: the columns, mixes that vary much, and mixes that part clumps."""
    random = np.random.default_rng(seed)
    sample = rows[random.permutation(len(rows))[:SAMPLE_ROWS]].astype(float)
    sample -= sample.mean(axis=0)
    covariance = sample.T @ sample / len(sample)
    columns = np.eye(len(covariance))
    mixes = random.normal(size=(FAMILY_SIZE, len(covariance)))
    families = [columns, mixes @ covariance]
    for ridge in RIDGES:
        directions = np.vstack([mixes[::2], families[1][1::2]])
        for _ in range(PURSUIT_STEPS):
            positions = directions @ sample.T
            cuts, tightness = find_cuts(positions)
            tightest = np.take_along_axis(cuts, tightness.argmax(axis=1)[:, None], axis=1)
            apart = (positions > tightest) @ sample
            directions = np.linalg.solve(covariance + ridge * columns, apart.T).T
        families.append(directions)
    return [each / (np.linalg.norm(each, axis=1, keepdims=True) + 1e-12) for each in families]


def find_cuts(positions: Floats) -> tuple[Floats, Floats]:
    """Find the cuts between the rows' positions on each axis, and how tight their sides are.

    Tightness is minus the log of the share of the variance that is left within the sides.
    """
    ordered = np.sort(positions, axis=1)
    n_rows = ordered.shape[1]
    gaps = np.diff(ordered, axis=1)
    edges = (n_rows * STRETCH_EDGES).astype(int).clip(0, n_rows - 2)
    widest = [
        start + gaps[:, start : max(end, start + 1)].argmax(axis=1)
        for start, end in pairwise(edges)
    ]
    last_below, lines = np.column_stack(widest), np.arange(len(ordered))[:, None]
    # A little above the middle, so that rounding never decides the side of a row on the cut.
    cuts = ordered[lines, last_below] + gaps[lines, last_below] / 2 + 1e-5
    ordered -= ordered.mean(axis=1, keepdims=True)
    ordered /= ordered.std(axis=1, keepdims=True) + 1e-9
    below = last_below + 1
    between = ordered.cumsum(axis=1)[lines, last_below] ** 2 / (below * (n_rows - below))
    return cuts, -np.log(np.maximum(1 - between, 1e-3))
