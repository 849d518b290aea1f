from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.db.models import F
from django.utils import timezone

from labels.actions.jobs.dispatch import run_job
from labels.actions.projects.projects import request_retraining, update_fields, update_schedule
from labels.actions.reviewing.answering import set_label
from labels.actions.sweeping import sweep
from labels.models import Job, Run, Schedule, Score
from labels.queries.reviewing.changes import enough_has_changed
from tests.samples import separable
from tests.shared import shared_path


def runs_after(team, trigger):
    """The causes of all runs, once a worker has done what the trigger asked for."""
    day = timedelta(days=1)
    Run.objects.update(started_at=F("started_at") - day, finished_at=F("finished_at") - day)
    trigger()
    run_job(team.pk, Job.Kind.RETRAIN)
    return [run.cause for run in Run.objects.order_by("id")]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "at least 20 labeled items"),
        (separable(10), "at least 20 labeled items"),
        (separable(100)[::2], "one class"),
    ],
)
def test_a_run_with_nothing_to_learn_says_so_and_changes_nothing(team, rows, message):
    if rows:
        team.import_labeled(rows)
    before = team.export()
    run = team.retrain()
    assert (run.state, message in run.message) == ("skipped", True)
    assert (team.project.run, team.export()) == (None, before)


def test_the_sweep_retrains_once_enough_labels_have_changed(team):
    update_schedule(team.project, after_changes=50)
    team.import_labeled(separable(49))
    assert runs_after(team, sweep) == []
    team.import_labeled(separable(1, start=49))
    assert runs_after(team, sweep) == ["labels changed"]
    team.import_labeled(separable(49, start=50))
    assert runs_after(team, sweep) == ["labels changed"]


@pytest.fixture
def sweep_at(monkeypatch):
    """Sets the clock to noon on a day in June. Gives a trigger that sweeps at a later hour."""

    def set_clock(hours):
        moment = datetime(2030, 6, 1, tzinfo=UTC) + timedelta(hours=hours)
        monkeypatch.setattr(timezone, "now", lambda: moment)

    set_clock(12)
    return lambda hours: lambda: (set_clock(hours), sweep())


def test_the_sweep_retrains_each_night_if_any_label_has_changed(sweep_at, team):
    update_schedule(team.project, nightly_at=time(1, 30), time_zone=ZoneInfo("Europe/Berlin"))
    team.import_labeled(separable(30))
    team.retrain()
    assert runs_after(team, sweep_at(23.5)) == ["command"]
    set_label(team.member("eve"), team.item(), "ok")
    assert runs_after(team, sweep_at(24 + 23.4)) == ["command"]
    assert runs_after(team, sweep_at(24 + 23.5)) == ["command", "nightly"]

    # After three nights with no worker, it is made up for once.
    set_label(team.member("eve"), team.item(), "scam")
    assert runs_after(team, sweep_at(5 * 24)) == ["command", "nightly", "nightly"]
    set_label(team.member("eve"), team.item(), "ok")
    assert runs_after(team, sweep_at(5 * 24 + 1)) == ["command", "nightly", "nightly"]


def test_a_schedule_that_is_off_starts_nothing_and_makes_up_for_nothing(sweep_at, team):
    update_schedule(team.project, enabled=False, after_changes=20)
    team.import_labeled(separable(30))
    team.import_items([{"id": "waiting", "x": 0, "y": 0}])
    assert runs_after(team, sweep_at(48)) == []
    update_schedule(team.project, enabled=True, after_changes=100)
    assert runs_after(team, sweep_at(49)) == []
    assert runs_after(team, sweep_at(51)) == ["nightly"]


def test_an_upgraded_schedule_first_runs_at_its_own_time(sweep_at, team):
    team.import_labeled(separable(5))
    Schedule.objects.update(nightly_due_at=None)
    assert runs_after(team, sweep_at(13)) == []
    assert runs_after(team, sweep_at(27)) == ["nightly"]


def test_a_run_that_keeps_killing_its_worker_is_given_up(team):
    team.import_labeled(separable(30))
    request_retraining(team.project)
    Job.objects.filter(kind="retrain").update(attempts=3, lease_until=timezone.now())
    run_job(team.pk, Job.Kind.RETRAIN)
    assert "died 3 times" in Run.objects.get(state="failed").message
    assert runs_after(team, sweep) == ["requested"]


def test_items_imported_between_runs_are_scored_by_a_job(team):
    team.import_labeled(separable(100))
    run = team.retrain()
    team.import_labeled(separable(10, flipped=1, start=100))
    for _ in range(2):
        run_job(team.pk, Job.Kind.SCORE)
    assert Score.objects.filter(run=run).count() == 110
    rows = team.export()
    assert rows["i100"]["suspicion"] > 10 * rows["i101"]["suspicion"]


def test_a_stored_model_that_cannot_be_read_is_retrained(team):
    team.import_labeled(separable(100))
    with team.retrain().model.open("wb") as stored:
        stored.write(b"from another version")
    team.import_labeled(separable(10, start=100))
    causes = runs_after(team, lambda: run_job(team.pk, Job.Kind.SCORE))
    assert causes == ["command", "stored model unusable"]
    assert Score.objects.filter(run=team.project.run).count() == 110


def test_taking_a_field_from_the_model_retrains_without_it(team):
    team.import_labeled(separable(100))
    team.retrain()
    runs_after(team, lambda: update_fields(team.project, {"x": {"used": False}}))
    assert team.project.run.parameters["fields"] == ["y"]


def test_old_scores_and_models_are_freed(team):
    team.import_labeled(separable(30))
    runs = [team.retrain() for _ in range(4)]
    assert set(Score.objects.values_list("run", flat=True)) == {run.pk for run in runs[2:]}
    assert [run.model.storage.exists(run.model.name) for run in runs] == [False, False, True, True]


def test_a_class_with_one_example_and_one_with_none(new_team):
    team = new_team(classes=["ok", "scam", "rare", "unused"])
    team.import_labeled(shared_path("inputs/rare-class.csv"))
    assert team.retrain().state == "done"
    assert [row["flagged"] for row in team.export().values() if row["label"] == "rare"] == [False]


def test_a_prompt_that_every_item_shares_does_not_spoil_the_model(team):
    prompt = "Decide whether this account is trying to cheat somebody."
    team.import_labeled([row | {"text": prompt} for row in separable(100)])
    assert team.retrain().figures["accuracy"] == 1


def test_ctrl_c_cancels_the_run_and_stops_the_command(team, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("labels.actions.learning.retraining.train", interrupt)
    with pytest.raises(KeyboardInterrupt):
        team.retrain()
    assert Run.objects.get().message == "The run was cancelled."


def test_a_run_follows_the_last_labels_once_the_work_has_ended(team):
    team.import_labeled(separable(30))
    schedule, now = team.project.schedule, timezone.now()
    assert not enough_has_changed(schedule, now)
    assert enough_has_changed(schedule, now + timedelta(minutes=1))
    team.import_items([{"id": "waiting", "x": 0, "y": 0}])
    assert not enough_has_changed(team.project.schedule, now + timedelta(minutes=1))
