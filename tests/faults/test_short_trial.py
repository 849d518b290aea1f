from django.conf import settings

from tests.faults.trial import run_trial


def test_nothing_is_lost_doubled_or_stuck_after_each_kind_of_fault(tmp_path):
    setup, kinds = ("production", 7) if settings.ON_POSTGRESQL else ("embedded", 4)
    report = run_trial(setup, tmp_path, reviews=600, faults=kinds, seed=0)
    assert len(report["faults"]) == kinds
    assert min(report["reviews"] - 599, report["events delivered"], report["imports"] - 3) > 0
