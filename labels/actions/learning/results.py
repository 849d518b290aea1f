"""Storing what a training found. Nobody reads it until the run is published."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import batched

from django.core.files.base import ContentFile

from labels.actions.jobs.dispatch import Progress
from labels.actions.jobs.leases import Lease
from labels.actions.learning.scoring import SCORES_PER_STEP
from labels.db.bulk import Row, insert_rows
from labels.models import Project, ReviewerStats, Run, Score
from labels.queries.learning.snapshot import ProjectSnapshot
from labels.queries.reports.label_error import answered_checks
from labels.queries.reports.reviewer_stats import pace_of
from labels.training import TrainingResult

STATS_PER_STEP = 200


def store_results(
    lease: Lease,
    run: Run,
    project: Project,
    snapshot: ProjectSnapshot,
    training: TrainingResult,
    progress: Progress,
) -> None:
    class_ids, item_ids = snapshot.class_ids, snapshot.item_ids
    positions = range(len(class_ids))
    run.class_ids, run.scored_batch = class_ids, project.published_batch
    run.parameters, run.figures, run.notes = training.parameters, training.figures, training.notes
    run.figures["confused"] = [
        [class_ids[one], class_ids[other], count, [item_ids[at] for at in examples]]
        for one, other, count, examples in training.confused
    ]
    run.figures |= {"reviewed": bool(training.reviewer_stats), "why_closed": training.why_closed}
    if training.why_closed and project.rules.has_gate:
        run.notes.append(training.why_closed)
    run.weights = asdict(training.posterior_model.weights)
    run.precisions = [snapshot.data.precisions.get(at) for at in positions]
    if training.gate:
        run.thresholds = [training.gate.thresholds.get(at) for at in positions]
        run.overturn_rate = training.gate.overturn_rate
        run.surprise_rate = training.gate.surprise_rate
    if training.model:
        run.model.save(f"run-{run.pk}.skops", ContentFile(training.model.to_bytes()), save=False)
    with lease.step():
        run.save()
        suspicious = [item_ids[at] for at in training.suspicious_checks]
        answered_checks(project).filter(item__among=suspicious).update(was_flagged=True)

    for stats in batched(_reviewer_stats(run, project, snapshot, training), STATS_PER_STEP):
        with lease.step():
            ReviewerStats.objects.bulk_create(stats)
    progress("Storing the scores.")
    columns = ("run", "item", "probabilities", "doubted", "proposed", "suspicion")
    for rows in batched(_score_rows(run, snapshot, training), SCORES_PER_STEP):
        with lease.step():
            insert_rows(Score, columns, rows)


def _reviewer_stats(
    run: Run, project: Project, snapshot: ProjectSnapshot, training: TrainingResult
) -> Iterator[ReviewerStats]:
    class_ids = snapshot.class_ids
    with_accounts = set(project.members.exclude(user=None).values_list("id", flat=True))
    for at, stats in training.reviewer_stats.items():
        member_id = snapshot.member_ids[at]
        yield ReviewerStats(
            run=run,
            member_id=member_id,
            accuracy=stats.skill.accuracy,
            evidence=stats.evidence,
            confusion=Score.pack(stats.skill.confusion),
            mistakes=[
                [class_ids[label], class_ids[answer], *counts]
                for label, answer, *counts in stats.mistakes
            ],
            agreement=stats.agreement,
            checked=stats.checked,
            checked_right=stats.checked_right,
            seconds=pace_of(member_id) if member_id in with_accounts else None,
        )


def _score_rows(run: Run, snapshot: ProjectSnapshot, training: TrainingResult) -> Iterator[Row]:
    """The rows to store. A run with no model stores only its findings."""
    scores, class_ids = training.scores, snapshot.class_ids
    for at in training.findings if scores is None else range(len(scores)):
        packed = b"" if scores is None else Score.pack(scores[at].tolist())
        row = (run.pk, snapshot.item_ids[at], packed)
        if finding := training.findings.get(at):
            doubted_id = class_ids[snapshot.data.labels[at]]
            yield *row, doubted_id, class_ids[finding.proposed], finding.suspicion
        else:
            yield *row, None, None, None
