"""The one place where an item's state, label, slots and history change."""

from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone

from labels.actions.locks import lock_project
from labels.models import Assignment, Decision, Import, Item, Member, Project, Queue
from labels.models.bulk import insert_all, update_all
from labels.queries.cases import Case
from labels.queries.policy import open_gate, policy_of, scores_of
from labels.queries.queues import expected_reviewers
from labels.rules.flows import Facts, Outcome, Policy, Reason, decide
from labels.rules.gate import ALARM_LEVEL
from labels.rules.words import SETTLED_SOURCES, Source, State

_MOVING_PARTS = (
    *("state", "reason", "route", "label", "source", "given"),
    *("slots", "review_count", "hold_count", "queued_at", "escalated_at"),
)


def settle(
    project: Project,
    cases: Sequence[Case],
    *,
    by: Member | None = None,
    imported_in: Import | None = None,
) -> None:
    """Bring locked items in line with their reviews and holds, and record what changed."""
    now = timezone.now()
    policy = policy_of(project)
    at_the_gate = [case.item.pk for case in cases if len(case.answers) == 1 and not case.item.route]
    scores = scores_of(project, at_the_gate) if policy.gate else {}
    outcomes = [_outcome(policy, case, scores.get(case.item.pk)) for case in cases]

    lapsed: list[Assignment] = []
    for case, outcome in zip(cases, outcomes, strict=True):
        lapsed += _fit_slots(case, outcome.slots, now)
    stranded = _stranded(project, cases)

    decisions: list[Decision] = []
    audits: list[bool] = []
    for case, outcome in zip(cases, outcomes, strict=True):
        if _completes_audit(case.item, outcome):
            audits.append(outcome.label != case.answers[0])
        decisions += _move(case, outcome, case.item.pk in stranded, now)
    for decision in decisions:
        decision.by = by
        decision.imported_in = imported_in
        decision.run_id = None if decision.score is None else project.run_id

    update_all(lapsed, ["state"])
    update_all([case.item for case in cases], _MOVING_PARTS)
    insert_all(decisions)
    if audits and policy.gate:
        _record_audits(project, audits, now)


def _outcome(policy: Policy, case: Case, scores: dict[int, float] | None) -> Outcome:
    if case.ruling:
        return case.ruling
    item, answers = case.item, case.answers
    beyond_the_flow = item.source == Source.IMPORT or item.source in SETTLED_SOURCES
    if beyond_the_flow or (item.state == State.FINAL and len(answers) == item.review_count):
        return Outcome(Reason(item.reason), len(answers), item.label_id, Source(item.source))
    route = Reason(item.route) if item.route else None
    return decide(policy, Facts(answers, item.draw, scores, route))


def _fit_slots(case: Case, slots: int, now: datetime) -> list[Assignment]:
    """Update the item's counts, and return the holds that it can no longer honour."""
    item, reviewers = case.item, case.reviewer_ids
    review_holds = case.assignments_in(Queue.REVIEW, Assignment.State.HELD)
    kept = [
        hold for hold in review_holds if hold.expires_at > now and hold.member_id not in reviewers
    ][: slots - len(reviewers)]
    lapsed = [hold for hold in review_holds if hold not in kept]
    lapsed += [
        hold
        for hold in case.assignments_in(Queue.EXPERT, Assignment.State.HELD)
        if hold.expires_at <= now or case.ruling or _has_reviewed_since(case, hold)
    ]
    for hold in lapsed:
        hold.state = Assignment.State.LAPSED

    item.slots, item.review_count, item.hold_count = slots, len(reviewers), len(kept)
    if not item.free_slots:
        item.queued_at = None
    elif item.queued_at is None or lapsed:
        # A lapsed hold makes the item new to its holder, who only looks past `seen_until`.
        item.queued_at = now
    return lapsed


def _has_reviewed_since(case: Case, hold: Assignment) -> bool:
    """Such an expert must give way to one who has not seen the item."""
    return any(
        each.member_id == hold.member_id and each.created_at >= hold.handed_at
        for each in case.reviews
    )


def _stranded(project: Project, cases: Sequence[Case]) -> set[int]:
    """The items that want a review that nobody is left to give."""
    seen_by = {
        case.item.pk: case.reviewer_ids
        | {skip.member_id for skip in case.assignments_in(Queue.REVIEW, Assignment.State.SKIPPED)}
        for case in cases
        if case.item.free_slots and not case.item.hold_count
    }
    if not seen_by:
        return set()
    # One more reviewer than have seen any item is enough to tell, in a team of any size.
    team = expected_reviewers(project, limit=max(map(len, seen_by.values())) + 1)
    return {item_id for item_id, members in seen_by.items() if team and team <= members}


def _move(case: Case, outcome: Outcome, stranded: bool, now: datetime) -> list[Decision]:
    item = case.item
    steps = []
    if outcome.route:
        item.route = outcome.route
    if outcome.label is not None:
        state = State.FINAL
    else:
        state = State.EXPERT if outcome.reason is Reason.TIE else State.OPEN
    if outcome.route or case.ruling or not (stranded or _is_at(item, state, outcome)):
        steps.append(_step(item, state, outcome, now))
    if stranded and item.reason != Reason.NO_REVIEWER:
        # Its slots stay open, so an expert or a new member may still review it instead.
        steps.append(_step(item, State.EXPERT, Outcome(Reason.NO_REVIEWER, item.slots), now))
    item.escalated_at = (item.escalated_at or now) if item.state == State.EXPERT else None
    return steps


def _is_at(item: Item, state: State, outcome: Outcome) -> bool:
    same_place = (item.state, item.label_id) == (state, outcome.label)
    return same_place and (state is State.OPEN or item.reason == outcome.reason)


def _step(item: Item, state: State, outcome: Outcome, now: datetime) -> Decision:
    source = outcome.source or ""
    decision = Decision(
        project_id=item.project_id,
        item_id=item.pk,
        created_at=now,
        reason=outcome.reason,
        state=state,
        label_id=outcome.label,
        source=source,
        previous_label_id=item.label_id,
        changes_label=(item.label_id, item.source) != (outcome.label, source),
        review_count=item.review_count,
        score=outcome.score,
        threshold=outcome.threshold,
    )
    item.state, item.reason = state, outcome.reason
    item.label_id, item.source = outcome.label, source
    return decision


def _completes_audit(item: Item, outcome: Outcome) -> bool:
    in_progress = item.state == State.OPEN or item.reason == Reason.NO_REVIEWER
    decided = outcome.reason in (Reason.MAJORITY, Reason.TIE, Reason.EXPERT)
    return item.route == Reason.AUDIT_OF_KEPT and in_progress and decided


def _record_audits(project: Project, overturns: list[bool], now: datetime) -> None:
    locked = lock_project(project.pk)
    gate = open_gate(locked)
    if gate is None:
        return
    for overturned in overturns:
        locked.audit_alarm = max(0.0, locked.audit_alarm + gate.alarm_step(overturned=overturned))
        if locked.audit_alarm >= ALARM_LEVEL:
            locked.audit_alarm, locked.audit_failed_at = 0.0, now
            break
    locked.save(update_fields=["audit_alarm", "audit_failed_at"])
