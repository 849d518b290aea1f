"""Keeping the experts' sample a random one of each class's final labels."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import batched, groupby
from operator import itemgetter
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from labels.actions.jobs.leases import Lease
from labels.actions.reviewing.resettling import ITEMS_PER_STEP
from labels.db.bulk import insert_all, update_all
from labels.models import Decision, Item, Project, Score, SpotCheck
from labels.queries.access import items_of
from labels.queries.chunks import rows_in_chunks
from labels.rules.enums import SETTLED_SOURCES, State
from labels.rules.reasons import Remark
from labels.rules.sampling import sample_key, sample_size


class _Label(NamedTuple):
    rank: float
    """The key, negated, since a heap gives up its lowest entry."""
    item_id: int
    class_id: int
    is_right: bool | None


def draw_checks(lease: Lease) -> None:
    project = Project.objects.get(pk=lease.project_id)
    sample = {(each.item_id, each.class_id): each for each in _sample_of(project)}
    dropped, answered = [], []
    for check in SpotCheck.objects.filter(project=project, is_current=True):
        label = sample.pop((check.item_id, check.label_id), None)
        if label is None:
            check.is_current = False
            dropped.append(check)
        elif label.is_right not in (None, check.is_right):
            check.is_right = label.is_right
            answered.append(check)
    now = timezone.now()
    drawn = [
        SpotCheck(
            project=project,
            item_id=each.item_id,
            label_id=each.class_id,
            key=-each.rank,
            drawn_at=now,
            is_right=each.is_right,
        )
        for each in sample.values()
    ]
    for checks, name in ((dropped, "is_current"), (answered, "is_right")):
        for chunk in batched(checks, ITEMS_PER_STEP):
            with lease.step():
                update_all(chunk, [name])
    for chunk in batched(drawn, ITEMS_PER_STEP):
        with lease.step():
            insert_all(chunk)


def close_check_by_expert(item: Item) -> None:
    checks = item.checks.filter(is_current=True)
    in_force = Project.objects.filter(pk=item.project_id).values("run")
    finding = Score.objects.filter(run__in=in_force, item=item, doubted=OuterRef("label"))
    checks.filter(is_right=None).update(was_flagged=Exists(finding))
    checks.update(is_right=Q(label=item.label_id))


def _sample_of(project: Project) -> Iterator[_Label]:
    sizes: Counter[int] = Counter()
    lowest: defaultdict[int, list[_Label]] = defaultdict(list)
    for label in _labels_before_experts(project) if project.check_size else ():
        sizes[label.class_id] += 1
        heap = lowest[label.class_id]
        (heapq.heappush if len(heap) < project.check_size else heapq.heappushpop)(heap, label)
    for class_id, heap in lowest.items():
        yield from heapq.nlargest(sample_size(sizes[class_id], project.check_size), heap)


def _labels_before_experts(project: Project) -> Iterator[_Label]:
    """The final labels as they were before any expert's answer. Leaving out the corrected ones
    would make the rest look better than they are."""
    final = items_of(project).filter(state=State.FINAL, is_erased=False)
    for chunk in rows_in_chunks(final, "label", "source", "draw", "is_gold"):
        earlier = _labels_until_settled([row.id for row in chunk if row.source in SETTLED_SOURCES])
        for item_id, label_id, source, draw, is_gold in chunk:
            if source in SETTLED_SOURCES:
                if before := earlier.get(item_id):
                    before = project.successors.get(before, before)
                    yield _Label(-sample_key(draw), item_id, before, before == label_id)
            elif not is_gold:
                yield _Label(-sample_key(draw), item_id, label_id, None)


def _labels_until_settled(item_ids: list[int]) -> dict[int, int | None]:
    """Find each item's label before it was settled. A gold or provisional one counts as none."""
    history = Decision.objects.filter(item__in=item_ids).order_by("item", "id")
    steps = history.values_list("item", "reason", "state", "source", "label")
    labels = {}
    for item_id, own in groupby(steps, itemgetter(0)):
        before, is_gold = None, False
        for _, reason, state, source, label_id in own:
            if source in SETTLED_SOURCES:
                break
            before = label_id if state == State.FINAL else None
            if reason in (Remark.GOLD, Remark.NOT_GOLD):
                is_gold = reason == Remark.GOLD
        labels[item_id] = None if is_gold else before
    return labels
