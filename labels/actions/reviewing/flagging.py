"""Keeping the open flags equal to the worst findings of the run in force."""

from django.db import transaction
from django.db.models import Case, Value, When
from django.utils import timezone

from labels.actions.locks import lock_project
from labels.db.bulk import insert_all, update_all
from labels.models import Flag, Item, Project, Score
from labels.queries.reviewing.flags import standing_findings


def refresh_flags(project_id: int) -> None:
    with transaction.atomic():
        _refresh(lock_project(project_id))


def close_flag_by_expert(item: Item) -> None:
    """Close the item's flag, in the transaction that stored the expert's label. It takes the
    project's lock even if the item has no flag: a run that is being published either comes first
    and has its new flag closed here, or comes second and sees the label."""
    project = lock_project(item.project_id)
    verdict = Case(
        When(label=item.label_id, then=Value(Flag.State.CONFIRMED)),
        default=Value(Flag.State.OVERTURNED),
    )
    if item.flags.filter(state=Flag.State.OPEN).update(state=verdict, closed_at=timezone.now()):
        _refresh(project)


def _refresh(project: Project) -> None:
    if project.run is None:
        return
    now = timezone.now()
    # The verify flow's findings go to its panel.
    findings = standing_findings(project)
    if project.rules.has_panel:
        findings = findings.none()
    worst = {
        (item_id, label_id): (suspicion or 0.0, proposed_id, packed)
        for item_id, label_id, suspicion, proposed_id, packed in findings.values_list(
            "item", "doubted", "suspicion", "proposed", "probabilities"
        )[: project.flag_cap]
    }

    reranked, closed = [], []
    for flag in Flag.objects.filter(project=project, state=Flag.State.OPEN):
        finding = worst.pop((flag.item_id, flag.label_id), None)
        if finding is None:
            closed.append(flag)
        elif finding[0] != flag.rank:
            flag.rank = finding[0]
            reranked.append(flag)
    still_doubted = findings.filter(item__in=[flag.item_id for flag in closed])
    deferred = set(still_doubted.values_list("item", "doubted"))
    for flag in closed:
        is_deferred = (flag.item_id, flag.label_id) in deferred
        flag.state = Flag.State.DEFERRED if is_deferred else Flag.State.WITHDRAWN
        flag.closed_at = now
    update_all([*reranked, *closed], ["rank", "state", "closed_at"])

    insert_all(
        [
            Flag(
                project=project,
                item_id=item_id,
                run=project.run,
                label_id=label_id,
                proposed_id=proposed_id,
                score=Score.unpack(packed)[project.run.class_ids.index(label_id)]
                if packed
                else None,
                suspicion=suspicion,
                rank=suspicion,
                opened_at=now,
            )
            for (item_id, label_id), (suspicion, proposed_id, packed) in worst.items()
        ]
    )
