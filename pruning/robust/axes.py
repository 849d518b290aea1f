"""Axes along which rows fall apart by themselves, found with no labels."""

import warnings
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from pruning.arrays import Floats, Ints

SAMPLE_ROWS = 2500
STRAIGHT_FAMILY = 50
PURSUIT_STEPS = 2
# Added to the covariance: little gives Fisher's direction between two clumps, and much gives the
# line between their centres.
RIDGES = (0.1, 100.0)
CURVED_FAMILY = 10
CURVED_COLUMNS = 12
# Each stretch of the rows has a cut, at its widest gap. They crowd toward the ends, where a rare
# class is.
N_CUTS = 63
STRETCH_EDGES = expit(np.linspace(-4.6, 4.6, N_CUTS + 1))


@dataclass(frozen=True)
class Straight:
    direction: Floats

    def positions(self, X: Floats) -> Floats:
        return np.asarray(X @ self.direction)


@dataclass(frozen=True)
class Curved:
    """From one Gaussian clump to another, which may be wider or lie at another angle."""

    columns: Ints
    centres: Floats
    whitenings: Floats
    offset: float

    def positions(self, X: Floats) -> Floats:
        rows = X[:, self.columns]
        near, far = np.square((rows - self.centres[:, None]) @ self.whitenings).sum(axis=2)
        log_odds = (near - far) / 2 + self.offset
        # The log odds grow with the square of a distance.
        return np.asarray(np.sign(log_odds) * np.sqrt(np.abs(log_odds)))


Axis = Straight | Curved


def straight_families(rows: Floats, seed: int) -> list[list[Axis]]:
    """The columns, mixes of them that vary much, and mixes that part two clumps."""
    random = np.random.default_rng(seed)
    sample = rows[random.permutation(len(rows))[:SAMPLE_ROWS]].astype(float)
    sample -= sample.mean(axis=0)
    covariance = sample.T @ sample / len(sample)
    columns = np.eye(len(covariance))
    mixes = random.normal(size=(STRAIGHT_FAMILY, len(covariance)))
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
    return [[Straight(each / (np.linalg.norm(each) + 1e-12)) for each in kin] for kin in families]


def curved_families(rows: Floats, seed: int) -> list[list[Axis]]:
    """Mixtures of two Gaussians on a few random columns, with three kinds of covariance."""
    random = np.random.default_rng(seed)
    sample = rows[random.permutation(len(rows))[:SAMPLE_ROWS]].astype(float)
    return [
        [_curved(sample, kind, random) for _ in range(CURVED_FAMILY)]
        for kind in ("diag", "tied", "full")
    ]


def find_cuts(positions: Floats) -> tuple[Floats, Floats]:
    """From the rows' positions on each axis, the cuts and how tight their two sides are.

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


def _curved(sample: Floats, kind: str, random: np.random.Generator) -> Curved:
    columns = random.permutation(sample.shape[1])[: random.integers(2, CURVED_COLUMNS + 1)]
    seed = int(random.integers(2**31))
    mixture = GaussianMixture(
        2, covariance_type=kind, reg_covar=0.05, max_iter=5, random_state=seed
    )
    with warnings.catch_warnings():
        # A rough fit will do: the votes choose the cut.
        warnings.simplefilter("ignore", ConvergenceWarning)
        mixture.fit(sample[:, columns])
    factors = mixture.precisions_cholesky_
    identities = np.array([np.eye(len(columns))] * 2)
    whitenings = identities * factors[:, None] if kind == "diag" else identities @ factors
    heights = np.log(mixture.weights_) + np.linalg.slogdet(whitenings)[1]
    return Curved(columns, mixture.means_, whitenings, float(heights[1] - heights[0]))
