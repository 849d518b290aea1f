"""What must hold of everything stored, whatever has happened. Each fault is a failed assertion."""

from collections import Counter, defaultdict

from django.db.models import F

from labels.models import Assignment, Decision, Flag, OutboxEvent, Review, SpotCheck
from labels.queries.access import items_of
from labels.queries.reports.overview import team_of, totals_of
from labels.queries.reports.reviewer_stats import reviewers_of
from labels.queries.reviewing.counters import Kind, counters_of
from labels.queries.reviewing.queues import started


def check_project(project):
    items = list(items_of(project).defer("data"))
    reviews, holds, steps, events = (
        by_item(model.objects.filter(item__project=project).order_by("id"))
        for model in (Review, Assignment, Decision, OutboxEvent)
    )
    for item in items:
        check_slots(item, reviews[item.pk], holds[item.pk])
        check_label(item, reviews[item.pk], steps[item.pk])
        told = [None, *(each.label_id for each in events[item.pk])]
        assert [each.previous_label_id for each in events[item.pk]] == told[:-1], item
        assert (told[-1], len(told) - 1) == (item.final_label_id, item.announced), item
    check_overview(project, items, [each for own in reviews.values() for each in own])


def by_item(rows):
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.item_id].append(row)
    return grouped


def check_slots(item, reviews, assignments):
    counted = [each.member_id for each in reviews if each.fills_slot]
    assert item.review_count == len(counted) == len(set(counted)) <= item.slots, item
    held = [each for each in assignments if (each.queue, each.state) == ("review", "held")]
    assert item.hold_count == sum(not each.is_gold for each in held), item
    answered = {each.pk for each in assignments if each.is_answered}
    assert answered == {each.assignment_id for each in reviews} - {None}, item
    assert (item.queued_at is not None) == (item.free_slots > 0), item
    assert (item.escalated_at is not None) == (item.state == "expert" or item.is_referred), item
    assert not (item.is_erased and (item.queued_at or item.escalated_at or held)), item


def check_label(item, reviews, steps):
    last = (steps[-1].state, steps[-1].label_id, steps[-1].source) if steps else ("open", None, "")
    assert (item.state, item.label_id, item.source) == last, item
    assert (item.doubt is not None) == (item.source == "weighted"), item
    answers = [each.label_id for each in reviews if each.is_standing]
    rulings = [each.label_id for each in reviews if each.kind == "expert" and each.counts]
    assert item.is_split == (len(set(answers)) > 1), item
    if rulings:
        assert (item.source, item.label_id) == ("expert", rulings[-1]), item
    elif item.source == "majority":
        (first, most), *others = Counter(answers).most_common()
        assert (first, most > max((n for _, n in others), default=1)) == (item.label_id, True), item
    elif item.source in ("review", "gate"):
        assert answers == [item.label_id], item
    elif item.source == "import":
        assert item.label_id == item.given_id, item
    elif item.source == "panel":
        assert item.label_id in (item.given_id, item.proposed_id), item
    else:
        assert item.label_id is None or (item.source == "weighted" and item.label_id in answers), (
            item
        )


def check_overview(project, items, reviews):
    totals, states = totals_of(project), Counter(each.state for each in items)
    labeled = [each for each in items if each.label_id]
    assert (totals.items, totals.labeled) == (len(items), len(labeled))
    assert (totals.provisional, totals.excluded) == (states["provisional"], states["excluded"])
    assert dict(totals.by_source) == Counter(each.source for each in labeled)
    by_class = Counter(project.successors[each.label_id] for each in labeled)
    assert [count for _, count, _ in totals.by_class] == [
        by_class[each.pk] for each in project.classes
    ]
    assert totals.unstarted == sum(each.state == "open" and not each.slots for each in items)
    with_reviewers = [each for each in items if each.state != "expert"]
    assert totals.started == sum(each.slots > each.review_count for each in with_reviewers)
    assert totals.open_slots == sum(each.slots - each.review_count for each in with_reviewers)
    assert totals.ties + totals.stranded + totals.requests == sum(
        bool(each.escalated_at) for each in items
    )
    assert totals.open_flags == Flag.objects.filter(project=project, state="open").count()
    sampled = SpotCheck.objects.filter(is_current=True, is_right=None, label=F("item__label"))
    waiting = {each.pk for each in items if each.escalated_at}.union(
        Flag.objects.filter(project=project, state="open").values_list("item", flat=True),
        sampled.filter(project=project, item__state="final")
        .exclude(item__source__in=["expert", "panel"])
        .values_list("item", flat=True),
    )
    assert totals.for_experts == len(waiting)
    reviewed = [each.review_count for each in labeled if each.review_count]
    assert totals.reviews_per_label == (sum(reviewed) / len(reviewed) if reviewed else None)

    counted = Counter(each.member_id for each in reviews if each.is_counted)
    rulings = Counter(each.member_id for each in reviews if each.kind == "expert")
    voided = Counter(each.member_id for each in reviews if each.voided_at)
    counters = counters_of(project).members
    for row in team_of(project):
        own = started(row.member.pk, project.pk, None, False).count()
        assert row.can_take == own * (not row.member.is_suspended)
        assert counters[Kind.REVIEWS][row.member.pk] == counted[row.member.pk]
        assert counters[Kind.RULINGS][row.member.pk] == rulings[row.member.pk]
    for row in reviewers_of(project, list(project.members.all())):
        assert (row.reviews, row.voided) == (counted[row.member.pk], voided[row.member.pk])
