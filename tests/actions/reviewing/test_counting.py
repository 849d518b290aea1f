"""Merging the counters' rows."""

from functools import partial

from labels.actions.reviewing import counting
from labels.models import CounterDelta
from labels.queries.reviewing.counters import counters_of
from tests.invariants import check_project
from tests.teams import together


def test_merging_leaves_one_row_for_each_counter_and_changes_no_count(team, monkeypatch):
    monkeypatch.setattr(counting, "FEWEST_TO_MERGE", 1)
    team.add_items(6)
    for _ in range(2):
        team.work(lambda name, _: "ok" if name == "ann" else "scam", most=5)
        before = counters_of(team.project)
        counting.merge_deltas(team.pk)
        assert counters_of(team.project) == before
        in_use = len(before.groups) + sum(map(len, before.members.values()))
        assert CounterDelta.objects.count() == in_use


def test_merges_that_run_beside_reviews_and_each_other_lose_nothing(team, monkeypatch):
    monkeypatch.setattr(counting, "FEWEST_TO_MERGE", 2)
    monkeypatch.setattr(counting, "MOST_AT_ONCE", 5)
    team.add_items(10)
    team.work(lambda *_: "ok", most=10)
    merge = partial(counting.merge_deltas, team.pk)
    assert together(partial(team.work, lambda *_: "ok"), merge, merge) == [10, None, None]
    check_project(team.project)
