import numpy as np
import pytest

from labels.rules.label_error import CheckResult, Stratum, label_error
from labels.rules.sampling import Share, sample_size


def guess(rate, labels):
    reach = 1.96 * np.sqrt(rate * (1 - rate) / max(labels, 1))
    return Share(rate, max(rate - reach, 0), min(rate + reach, 1))


def simulate(random, size, error, recall, precision, bias, flags_done):
    """Simulated experts answer the sample and some flags. The run's rates are off by `bias`."""
    classes = (random.random(size) < 0.2).astype(int)
    is_wrong = random.random(size) < error * np.where(classes, 2, 0.75)
    false_alarms = error * recall * (1 / precision - 1) / (1 - error)
    is_flagged = random.random(size) < np.where(is_wrong, recall, false_alarms)
    is_left = ~(is_flagged & (random.random(size) < flags_done))
    asked = np.zeros(size, dtype=bool)
    for own in (classes == 0, classes == 1):
        asked[random.choice(np.flatnonzero(own), sample_size(own.sum(), 50), replace=False)] = True
    asked &= is_left
    is_left &= ~asked
    weights = np.bincount(classes, is_left) / np.bincount(classes, asked).clip(1)

    strata = []
    missed = error * (1 - recall) / (1 - error * recall / precision)
    for own, rate in [(is_flagged, precision), (~is_flagged, missed)]:
        checks = [
            CheckResult(weights[classes[at]], is_wrong[at]) for at in np.flatnonzero(own & asked)
        ]
        labels = (own & is_left).sum()
        strata.append(Stratum(labels, guess(min(rate * bias, 1), labels), checks))
    return label_error(strata, size), (is_wrong & is_left).mean()


@pytest.mark.parametrize(("bias", "flags_done"), [(0.1, 0), (3, 0.5), (1, 1), (0.1, 1)])
@pytest.mark.parametrize(
    ("size", "error", "recall", "precision"),
    [(500, 0.1, 0.95, 0.9), (3000, 0.03, 0.5, 0.3), (3000, 0.25, 0.2, 0.6)],
)
def test_the_interval_covers_what_is_still_wrong_even_if_the_run_misjudges_it(
    size, error, recall, precision, bias, flags_done
):
    random = np.random.default_rng(0)
    trials = [
        simulate(random, size, error, recall, precision, bias, flags_done) for _ in range(400)
    ]
    value, low, high = np.array([share for share, _ in trials]).T
    truth = np.array([wrong for _, wrong in trials])
    coverage = np.mean((low <= truth) & (truth <= high))
    print(f"coverage {coverage:.3f}, width {np.mean(high - low):.3f}")
    # 400 trials leave a standard error of 0.01.
    assert coverage >= 0.94
    assert np.mean(high - low) < 0.3
    if bias == 1:
        assert value.mean() == pytest.approx(truth.mean(), abs=0.01)


def test_no_single_check_makes_the_estimate_or_its_interval_jump():
    shares = [
        label_error([Stratum(1000, Share(0.1, 0.08, 0.12), [CheckResult(1, False)] * count)], 1000)
        for count in range(40)
    ]
    assert shares[0] == pytest.approx((0.1, 0.08, 0.12))
    assert np.abs(np.diff(shares, axis=0)).max() < 0.04
    assert shares[-1].value < 0.03
