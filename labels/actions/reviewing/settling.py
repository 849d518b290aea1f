"""The one place where an item's state, label, slots and history change."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from django.utils import timezone

from labels.actions.delivery.outbox import add_label_events
from labels.actions.reviewing.auditing import completed_audit, record_audits
from labels.actions.reviewing.budget_credit import pay_for_review
from labels.actions.reviewing.counting import update_counters
from labels.actions.reviewing.outcomes import Outcomes
from labels.actions.reviewing.slots import fit_slots
from labels.db.bulk import insert_all, update_all
from labels.models import Decision, Import, Item, Member, Project
from labels.queries.reviewing.contexts import ItemContext
from labels.queries.reviewing.queues import with_no_reviewer_left
from labels.rules.enums import Source, State
from labels.rules.flows import Outcome
from labels.rules.gate import Audit
from labels.rules.reasons import AUDIT_ROUTES, Reason, Remark, Route

_SETTLED_FIELDS = (
    *("state", "reason", "route", "label", "source", "given", "doubt"),
    *("proposed", "verdict", "is_referred", "least_reviews", "announced", "is_split"),
    *("slots", "review_count", "hold_count", "queued_at", "escalated_at"),
)


def settle(
    project: Project,
    contexts: Sequence[ItemContext],
    *,
    by: Member | None = None,
    imported_in: Import | None = None,
) -> None:
    """Bring locked items in line with their reviews and holds, and record what changed."""
    now = timezone.now()
    items = [each.item for each in contexts]
    final_labels = [item.final_label_id for item in items]
    for context in contexts:
        _apply_requests(context)
    referred = {each.item.pk for each in contexts if each.item.is_referred}
    rules = Outcomes(project, contexts, now)
    outcomes = {each.item.pk: _decide(project, rules, each) for each in contexts}
    reviewed = {each.item.pk for each in contexts if each.count != each.item.review_count}

    lapsed = []
    for context in contexts:
        _end_requests(context)
        slots = max(outcomes[context.item.pk].slots, context.item.least_reviews)
        lapsed += fit_slots(context, slots, now)
    waiting = [each for each in contexts if each.item.free_slots and not each.item.hold_count]
    stranded = with_no_reviewer_left(project, waiting)
    for context in waiting:
        key = context.item.pk
        if key in stranded and (without := rules.with_nobody_left(context, outcomes[key])):
            stranded.remove(key)
            context.item.is_referred |= _expert_steps_in(context, outcomes[key], without)
            outcomes[key], context.item.least_reviews = without, 0
            fit_slots(context, context.count, now)

    decisions: list[Decision] = []
    audits: list[Audit] = []
    for context in contexts:
        key, outcome = context.item.pk, outcomes[context.item.pk]
        audit = completed_audit(context, outcome)
        steps = _move(context, outcome, key in stranded, key in reviewed, now)
        if audit:
            steps[0].overturned = audit.is_overturned if audit.was_kept else None
            audits.append(audit)
        if context.item.is_referred and key not in referred:
            steps.append(_entry_for(context.item, Remark.PASSED_ON, by, ""))
        if context.leaves_panel:
            context.item.route, context.item.proposed_id = "", None
        decisions += steps
    for decision in decisions:
        decision.by = by
        decision.imported_in = imported_in
        decision.run_id = None if decision.score is None else project.run_id

    update_all(lapsed, ["state"])
    add_label_events(items, final_labels)
    update_all(items, _SETTLED_FIELDS)
    insert_all(decisions)
    update_counters(project.pk, contexts)
    if audits and rules.policy.gate:
        record_audits(project, audits, now)


def settle_alike(settled: Item, item_ids: Sequence[int]) -> None:
    """Put locked, unstarted items where one with the same reviews has just been settled."""
    values = {name: settled.serializable_value(name) for name in _SETTLED_FIELDS}
    Item.objects.filter(pk__among=item_ids).update(**values)


def add_remark(items: Sequence[Item], remark: Remark, by: Member | None, text: str = "") -> None:
    """Add an entry to the history of locked items that leaves them where they stand."""
    insert_all([_entry_for(item, remark, by, text) for item in items])


def rename_labels(items: Sequence[Item], label_id: int, by: Member | None, text: str) -> None:
    """Give locked items the class that theirs was merged into. Settle them afterwards."""
    steps = [_entry_for(item, Remark.MERGED, by, text) for item in items]
    final_labels = [item.final_label_id for item in items]
    for item, step in zip(items, steps, strict=True):
        item.label_id = step.label_id = label_id
    insert_all(steps)
    add_label_events(items, final_labels)


def _entry_for(item: Item, reason: str, by: Member | None, text: str) -> Decision:
    """Make a history entry that shows the item as it stands."""
    return Decision(
        project_id=item.project_id,
        item_id=item.pk,
        created_at=timezone.now(),
        reason=reason,
        state=item.state,
        label_id=item.label_id,
        source=item.source,
        previous_label_id=item.label_id,
        # These are news to the model, and so count towards the next retraining.
        changes_label=reason in (Remark.MERGED, Remark.ERASURE),
        review_count=item.review_count,
        by=by,
        note=text,
    )


def _apply_requests(context: ItemContext) -> None:
    """Copy to the item what its action has reported, for the rules to read."""
    item = context.item
    item.is_referred |= context.wants_expert
    if context.wants_review:
        item.least_reviews = context.count + 1
    if context.proposal:
        item.route, (item.proposed_id, item.queued_at) = Route.PANEL, context.proposal
    # A new first answer meets the gate anew, and no audit is counted twice.
    if context.has_lost_every_answer and item.route != Route.PANEL:
        item.route = ""
    elif context.has_lost_an_answer and item.route in AUDIT_ROUTES:
        item.route = Route.AUDIT


def _decide(project: Project, rules: Outcomes, context: ItemContext) -> Outcome:
    item, outcome = context.item, rules.of(context)
    if item.reason == Reason.PANEL_CLOSED and outcome.reason in (Reason.WITH_PANEL, Reason.VERDICT):
        item.is_referred = False
    # A label that is still doubtful after its further review may buy the next one at once.
    is_still_doubtful = item.reason == Reason.FURTHER and outcome.reason is Reason.WEIGHED
    if is_still_doubtful and pay_for_review(project, outcome.doubt or 0.0):
        return rules.of(replace(context, is_granted=True))
    return outcome


def _expert_steps_in(context: ItemContext, wanted: Outcome, instead: Outcome) -> bool:
    """Whether a review that nobody is left to give passes to an expert."""
    if wanted.reason is Reason.WITH_PANEL:
        return instead.verdict is None
    return wanted.reason is not Reason.FURTHER and context.item.least_reviews > context.count


def _end_requests(context: ItemContext) -> None:
    """End a request for an expert or for another review, once it has been met."""
    item = context.item
    if context.is_ruled or item.is_erased:
        item.is_referred, item.least_reviews = False, 0
    elif 0 < item.least_reviews <= context.count:
        item.least_reviews = 0
        # No review changes an imported label, so one that disputes it needs an expert.
        item.is_referred |= item.source == Source.IMPORT and context.answers[-1:] != [item.label_id]


def _move(
    context: ItemContext, outcome: Outcome, is_stranded: bool, is_reviewed: bool, now: datetime
) -> list[Decision]:
    item = context.item
    is_routed = outcome.route not in (None, item.route)
    is_reweighed = is_reviewed and outcome.doubt is not None
    item.route, item.doubt = outcome.route or item.route, outcome.doubt
    if outcome.reason is not Reason.EXPERT:
        item.verdict = outcome.verdict or ""
    steps = []
    if is_routed or is_reweighed or context.ruling or not (is_stranded or _is_at(item, outcome)):
        steps.append(_step(item, outcome, now))
        steps[0].changes_label |= is_reweighed
    if is_stranded and item.reason != Reason.NO_REVIEWER:
        # Its slots stay open, so an expert or a new member may still review it instead.
        steps.append(_step(item, Outcome(Reason.NO_REVIEWER, item.slots), now))
    waits_for_expert = item.state == State.EXPERT or item.is_referred
    item.escalated_at = (item.escalated_at or now) if waits_for_expert else None
    return steps


def _is_at(item: Item, outcome: Outcome) -> bool:
    same_place = (item.state, item.label_id) == (outcome.state, outcome.label)
    return same_place and (outcome.state is State.OPEN or item.reason == outcome.reason)


def _step(item: Item, outcome: Outcome, now: datetime) -> Decision:
    previous_id, source = item.label_id, outcome.source or ""
    is_relabeled = (item.label_id, item.source) != (outcome.label, source)
    is_made_final = item.state == State.PROVISIONAL and outcome.state is State.FINAL
    item.state, item.reason = outcome.state, outcome.reason
    item.label_id, item.source = outcome.label, source
    step = _entry_for(item, outcome.reason, None, outcome.verdict or "")
    step.created_at, step.previous_label_id = now, previous_id
    step.changes_label = is_made_final or is_relabeled
    step.score, step.threshold = outcome.score, outcome.threshold
    return step
