import os
import signal
from datetime import timedelta

import pytest
from django.utils import timezone

from labels.actions.importing import staging
from labels.actions.jobs.dispatch import request_job, run_job
from labels.actions.jobs.leases import Lease, LeaseLost
from labels.actions.learning import results, retraining
from labels.actions.projects.projects import request_retraining
from labels.models import Flag, Heartbeat, Item, Job, Run, Score
from tests.samples import separable, write_csv
from tests.services import wait_for
from tests.teams import together


def expire_leases():
    Job.objects.exclude(lease_until=None).update(lease_until=timezone.now() - timedelta(seconds=1))


def test_a_task_that_is_delivered_many_times_runs_once(team):
    team.import_labeled(separable(60))
    request_retraining(team.project)
    assert together(*[lambda: run_job(team.pk, Job.Kind.RETRAIN)] * 3) == [None] * 3
    run_job(team.pk, Job.Kind.RETRAIN)
    assert [run.state for run in Run.objects.all()] == ["done"]


def test_a_failed_run_leaves_the_last_good_one_in_force(team, monkeypatch):
    team.import_labeled(separable(100, flipped=4))
    good = team.retrain()
    exported, flags = team.export(), list(Flag.objects.values())

    def fail(project_id):
        raise MemoryError("out of memory")

    # The last step of publishing, when the new scores are all stored.
    monkeypatch.setattr(retraining, "refresh_flags", fail)
    failed = team.retrain()
    assert (failed.state, "out of memory" in failed.message) == ("failed", True)
    assert (team.project.run, team.export(), list(Flag.objects.values())) == (good, exported, flags)
    assert not Score.objects.filter(run=failed).exists()


def test_a_runs_scores_are_invisible_and_reviewing_goes_on_until_it_is_published(team, monkeypatch):
    team.import_labeled(separable(60) + [row | {"label": ""} for row in separable(9, start=60)])
    monkeypatch.setattr(results, "SCORES_PER_STEP", 20)
    score_rows, seen = results._score_rows, []

    def meanwhile():
        team.answer("ann", "ok")
        return Score.objects.count(), team.scores()

    def look_between_steps(*arguments):
        for at, row in enumerate(score_rows(*arguments)):
            if at in (20, 60):
                seen.extend(together(meanwhile))
            yield row

    monkeypatch.setattr(results, "_score_rows", look_between_steps)
    assert team.retrain().state == "done"
    assert seen == [(20, None), (60, None)]


def test_an_import_is_invisible_until_it_is_published(team, monkeypatch):
    monkeypatch.setattr(staging, "ROWS_PER_STEP", 10)
    match, seen = staging.Matcher.match, []

    def look_between_steps(*arguments):
        seen.extend(together(lambda: (Item.objects.count(), team.take("ann"), team.export())))
        return match(*arguments)

    monkeypatch.setattr(staging.Matcher, "match", look_between_steps)
    team.add_items(30)
    assert seen == [(0, None, {}), (10, None, {}), (20, None, {})]
    assert team.take("ann")


def test_a_worker_that_lost_its_lease_commits_nothing(team):
    request_job(team.pk, Job.Kind.SCORE)
    stalled = Lease.take(team.pk, Job.Kind.SCORE)
    assert Lease.take(team.pk, Job.Kind.SCORE) is None
    expire_leases()
    assert Lease.take(team.pk, Job.Kind.SCORE)
    with pytest.raises(LeaseLost), stalled.step():
        Heartbeat.objects.create(name="zombie", seen_at=timezone.now())
    assert not Heartbeat.objects.exists()


def test_a_run_whose_worker_is_killed_is_done_again(site):
    site.run("create_project", "p")
    items = write_csv(site.folder / "items.csv", separable(8_000, flipped=500))
    site.run("import_items", "p", items, "--label-column", "label")
    server = site.serve()
    wait_for(lambda: site.count("run"), "a scheduled run")
    site.kill(server, "--queues=training")
    site.query("UPDATE labels_job SET lease_until = '2000-01-01' WHERE kind = 'retrain'")
    wait_for(lambda: site.count("run", "state = 'done'"), "the second attempt")
    assert site.query("SELECT state FROM labels_run ORDER BY id") == [("failed",), ("done",)]
    assert site.count("flag", "state = 'open'") == 200


def test_an_import_that_is_killed_leaves_nothing(site):
    site.run("create_project", "p")
    items = write_csv(site.folder / "items.csv", separable(60_000))
    importer = site.start("import_items", "p", items, "--label-column", "label")
    wait_for(lambda: site.count("item"), "the first staged items")
    os.killpg(importer.pid, signal.SIGKILL)
    assert site.export() == {}

    site.query("UPDATE labels_job SET lease_until = '2000-01-01' WHERE kind = 'import'")
    other = write_csv(site.folder / "other.csv", [{"id": "i0", "x": 1, "label": "spam"}])
    site.run("import_items", "p", other, "--label-column", "label")
    assert [row["label"] for row in site.export().values()] == ["spam"]
    assert (site.count("item"), site.count("decision"), site.count("labelclass")) == (1, 1, 1)
