"""The one place where an item's state, label, slots and history change."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from django.utils import timezone

from labels.actions.auditing import completed_audit, record_audits
from labels.actions.purse import pay_for_review
from labels.models import Assignment, Decision, Import, Item, Member, Project, Queue
from labels.models.bulk import insert_all, update_all
from labels.queries.beliefs import Opinion, Opinions
from labels.queries.cases import Case
from labels.queries.policy import policy_of
from labels.queries.queues import with_no_reviewer_left
from labels.rules.flows import Facts, Flow, Outcome, Policy, Reason, decide
from labels.rules.gate import Audit
from labels.rules.words import SETTLED_SOURCES, Source, State

_MOVING_PARTS = (
    *("state", "reason", "route", "label", "source", "given", "doubt"),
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
    reviewed = {case.item.pk for case in cases if len(case.answers) != case.item.review_count}
    facts = _facts(project, policy, [case for case in cases if not _stays(case)])
    outcomes = {case.item.pk: _outcome(project, policy, case, facts) for case in cases}

    lapsed = [hold for case in cases for hold in _fit_slots(case, outcomes[case.item.pk], now)]
    waiting = [case for case in cases if case.item.free_slots and not case.item.hold_count]
    stranded = with_no_reviewer_left(project, waiting)
    for case in waiting:
        key = case.item.pk
        if key in stranded and outcomes[key].reason is Reason.FURTHER:
            # That review was optional, so the flow can do without it.
            stranded.remove(key)
            outcomes[key] = decide(policy, replace(facts[key], closing=Reason.EXHAUSTED))
            _fit_slots(case, outcomes[key], now)

    decisions: list[Decision] = []
    audits: list[Audit] = []
    for case in cases:
        key, outcome = case.item.pk, outcomes[case.item.pk]
        audit = completed_audit(case, outcome)
        steps = _move(case, outcome, key in stranded, key in reviewed, now)
        if audit:
            steps[0].overturned = audit.is_overturned if audit.was_kept else None
            audits.append(audit)
        decisions += steps
    for decision in decisions:
        decision.by = by
        decision.imported_in = imported_in
        decision.run_id = None if decision.score is None else project.run_id

    update_all(lapsed, ["state"])
    update_all([case.item for case in cases], _MOVING_PARTS)
    insert_all(decisions)
    if audits and policy.gate:
        record_audits(project, audits, now)


def note(items: Sequence[Item], reason: Reason, by: Member | None) -> None:
    """Add a step to the history of locked items that leaves them where they stand."""
    now = timezone.now()
    insert_all(
        [
            Decision(
                project_id=item.project_id,
                item_id=item.pk,
                created_at=now,
                reason=reason,
                state=item.state,
                label_id=item.label_id,
                source=item.source,
                previous_label_id=item.label_id,
                changes_label=False,
                review_count=item.review_count,
                by=by,
            )
            for item in items
        ]
    )


def _stays(case: Case) -> bool:
    """Whether the item is beyond the flow, or the flow has had its last word on these reviews."""
    item = case.item
    if case.ruling or item.source == Source.IMPORT or item.source in SETTLED_SOURCES:
        return True
    is_unchanged = len(case.answers) == item.review_count and not case.is_granted
    return item.state == State.FINAL and is_unchanged


def _facts(project: Project, policy: Policy, cases: Sequence[Case]) -> dict[int, Facts]:
    """The stored numbers are read only for the items whose next step depends on them."""
    if policy.flow is Flow.ADAPTIVE:
        judged = [case for case in cases if case.answers]
    else:
        judged = [
            case for case in cases if policy.gate and len(case.answers) == 1 and not case.item.route
        ]
    opinions: dict[int, Opinion] = {}
    if judged and project.run:
        votes = {case.item.pk: case.votes for case in judged}
        opinions = Opinions(project.run).on(
            votes, {case.item.pk: case.item.given_id for case in judged}
        )

    facts = {}
    for case in cases:
        item, answers = case.item, case.answers
        opinion = opinions.get(item.pk, Opinion())
        is_tied = item.reason == Reason.TIE and len(answers) == item.review_count
        facts[item.pk] = Facts(
            answers,
            item.draw,
            opinion.belief,
            opinion.is_scored,
            route=Reason(item.route) if item.route else None,
            granted=item.slots + case.is_granted if item.route == Reason.WEIGHED else 0,
            closing=Reason.EXHAUSTED if is_tied else case.closing,
        )
    return facts


def _outcome(project: Project, policy: Policy, case: Case, facts: dict[int, Facts]) -> Outcome:
    item, count = case.item, len(case.answers)
    if item.pk not in facts:
        source = Source(item.source) if item.source else None
        return case.ruling or Outcome(
            Reason(item.reason), count, item.label_id, source, doubt=item.doubt
        )
    outcome = decide(policy, facts[item.pk])
    got_further_review = item.reason == Reason.FURTHER and outcome.reason is Reason.WEIGHED
    if got_further_review and pay_for_review(project, outcome.doubt or 0.0):
        return decide(policy, replace(facts[item.pk], granted=count + 1))
    return outcome


def _fit_slots(case: Case, outcome: Outcome, now: datetime) -> list[Assignment]:
    """Update the item's counts, and return the holds that it can no longer honour."""
    item, reviewers = case.item, case.reviewer_ids
    held = case.assignments_in(Queue.REVIEW, Assignment.State.HELD)
    on_slots = [hold for hold in held if not hold.is_gold]
    kept = [hold for hold in on_slots if hold.expires_at > now and hold.member_id not in reviewers][
        : outcome.slots - len(reviewers)
    ]
    lapsed = [hold for hold in on_slots if hold not in kept]
    lapsed += [hold for hold in held if hold.is_gold and hold.expires_at <= now]
    lapsed += [
        hold
        for hold in case.assignments_in(Queue.EXPERT, Assignment.State.HELD)
        if hold.expires_at <= now or case.ruling or _has_reviewed_since(case, hold)
    ]
    for hold in lapsed:
        hold.state = Assignment.State.LAPSED

    item.slots, item.review_count, item.hold_count = outcome.slots, len(reviewers), len(kept)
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


def _move(
    case: Case, outcome: Outcome, is_stranded: bool, is_reviewed: bool, now: datetime
) -> list[Decision]:
    item = case.item
    is_routed = outcome.route not in (None, item.route)
    is_reweighed = is_reviewed and outcome.doubt is not None
    item.route, item.doubt = outcome.route or item.route, outcome.doubt
    steps = []
    if is_routed or is_reweighed or case.ruling or not (is_stranded or _is_at(item, outcome)):
        steps.append(_step(item, outcome, now))
        steps[0].changes_label |= is_reweighed
    if is_stranded and item.reason != Reason.NO_REVIEWER:
        # Its slots stay open, so an expert or a new member may still review it instead.
        steps.append(_step(item, Outcome(Reason.NO_REVIEWER, item.slots), now))
    item.escalated_at = (item.escalated_at or now) if item.state == State.EXPERT else None
    return steps


def _is_at(item: Item, outcome: Outcome) -> bool:
    same_place = (item.state, item.label_id) == (outcome.state, outcome.label)
    return same_place and (outcome.state is State.OPEN or item.reason == outcome.reason)


def _step(item: Item, outcome: Outcome, now: datetime) -> Decision:
    source = outcome.source or ""
    is_made_final = item.state == State.PROVISIONAL and outcome.state is State.FINAL
    decision = Decision(
        project_id=item.project_id,
        item_id=item.pk,
        created_at=now,
        reason=outcome.reason,
        state=outcome.state,
        label_id=outcome.label,
        source=source,
        previous_label_id=item.label_id,
        changes_label=is_made_final or (item.label_id, item.source) != (outcome.label, source),
        review_count=item.review_count,
        score=outcome.score,
        threshold=outcome.threshold,
    )
    item.state, item.reason = outcome.state, outcome.reason
    item.label_id, item.source = outcome.label, source
    return decision
