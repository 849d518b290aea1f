"""Generated classes and simulated noise."""

import numpy as np


def clumps(size, shares=(0.5, 0.5), distance=3.0, columns=4, seed=0):
    """Each class is shifted along a column of its own."""
    random = np.random.default_rng(seed)
    truth = random.choice(len(shares), size, p=shares)
    return random.normal(size=(size, columns)) + distance * np.eye(columns)[truth], truth


def through(flips, truth, seed=1):
    """Answers drawn from a matrix indexed [true class][answer]."""
    draws = np.random.default_rng(seed).random((len(truth), 1))
    return (draws > np.cumsum(flips, axis=1)[truth]).sum(axis=1)


def evenly(rate, n_classes=2):
    return np.where(np.eye(n_classes), 1 - rate, rate / (n_classes - 1))


ONE_SIDED = [[1, 0], [0.4, 0.6]]


ACCURACIES = np.array([0.95, 0.9, 0.85, 0.8, 0.7, 0.5, 0.35])


def crowd(size=1500, n_classes=3, each=3, accuracies=ACCURACIES, seed=0):
    """True classes, and the items, reviewers and labels of their simulated votes."""
    random = np.random.default_rng(seed)
    truth = random.integers(n_classes, size=size)
    items = np.repeat(np.arange(size), each)
    reviewers = np.argsort(random.random((size, len(accuracies))))[:, :each].ravel()
    slips = random.integers(1, n_classes, len(items)) * (
        random.random(len(items)) > accuracies[reviewers]
    )
    return truth, (items, reviewers, (truth[items] + slips) % n_classes)
