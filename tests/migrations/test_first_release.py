"""What the first release stored opens whole."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from labels.actions.announcing import read_feed
from labels.actions.answering import set_label
from labels.actions.voiding import void_reviews
from labels.models import Job, Project, Score
from labels.queries.export import label_rows
from labels.queries.history import history_of
from labels.queries.policy import open_gate
from labels.queries.tallies import tallies_of
from tests.invariants import check_project

FIRST_RELEASE = [("labels", "0001_initial")]
WEIGHTS = {
    "prior": [0.5, 0.5],
    "score_weight": 1,
    "score_offsets": [0, 0],
    "review_confusion": [[0.9, 0.1], [0.1, 0.9]],
    "import_confusion": [[0.9, 0.1], [0.1, 0.9]],
}


@pytest.fixture
def store(transactional_db):
    """Stores a row as the first release did."""
    models = MigrationExecutor(connection).migrate(FIRST_RELEASE).apps
    yield lambda name, /, **values: models.get_model("labels", name).objects.create(**values)
    call_command("migrate", verbosity=0)


def test_the_counts_of_work_in_progress_are_carried_over(new_team):
    team = new_team()
    team.add_items(4)
    team.import_reviews(("i0", "ann", "ok"), ("i0", "bob", "scam"), ("i1", "cat", "ok"))
    team.skip("ann")
    team.take("bob")
    set_label(team.member("eve"), team.item("i2"), "ok")
    void_reviews(team.member("lea"), team.member("cat"))
    before = tallies_of(team.project)
    call_command("migrate", "labels", "0009", verbosity=0)
    call_command("migrate", verbosity=0)
    assert (tallies_of(team.project), team.item("i0").is_split) == (before, True)


def test_a_gated_project_keeps_its_labels_history_and_confidence(store):
    now = timezone.now()
    old = store(
        "Project",
        slug="old",
        name="old",
        flow="gated",
        published_batch=1,
        audit_alarm=2,
        guidelines="Be fair.",
    )
    ok, scam = (store("LabelClass", project=old, name=name) for name in ("ok", "scam"))
    ann = store("Member", project=old, name="ann")
    old.run = store(
        "Run",
        project=old,
        state="done",
        started_at=now,
        class_ids=[ok.pk, scam.pk],
        weights=WEIGHTS,
        thresholds=[0.7, None],
        model="models/run-1.skops",
    )
    old.save()
    kept = {"state": "final", "reason": "kept", "label": ok, "source": "gate", "review_count": 1}
    item = store(
        "Item",
        project=old,
        external_id="a",
        data="{}",
        batch=1,
        shuffle=1,
        draw=0.5,
        slots=1,
        **kept,
    )
    hold = store(
        "Assignment",
        project=old,
        item=item,
        member=ann,
        queue="review",
        slot=1,
        state="answered",
        handed_at=now,
        expires_at=now,
    )
    store("Review", item=item, member=ann, label=ok, kind="review", assignment=hold, created_at=now)
    step = {"run": old.run, "score": 0.8, "threshold": 0.7, "changes_label": True}
    store("Decision", project=old, item=item, created_at=now, **kept, **step)
    store("Score", run=old.run, item=item, probabilities=Score.pack([0.8, 0.2]))

    call_command("migrate", verbosity=0)
    project = Project.objects.get()
    (row,) = label_rows(project)
    assert (row.label, row.source, row.reviews) == ("ok", "gate", 1)
    assert row.confidence == pytest.approx(36 / 37)
    assert [event.threshold for event in history_of(Score.objects.get().item)] == [None, 0.7]
    assert [(each.number, each.text) for each in project.versions.all()] == [(1, "Be fair.")]
    (announced,) = read_feed(project, 0, 10)
    assert (announced.label.name, announced.sequence, announced.created_at) == ("ok", 1, now)
    assert announced.item.announced == 1
    check_project(project)
    assert open_gate(project) is None
    assert project.run.figures["score_thresholds"] == [0.7, None]
    assert Job.objects.get(kind="retrain").due_at is not None
