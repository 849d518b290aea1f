"""Counting finished audits, and closing the gate if they go against it."""

from collections.abc import Sequence
from datetime import datetime

from labels.actions.locks import lock_project
from labels.models import Project
from labels.queries.reviewing.contexts import ItemContext
from labels.queries.reviewing.policy import open_gate
from labels.queries.reviewing.posteriors import RunPosteriors
from labels.rules.enums import State
from labels.rules.flows import Outcome
from labels.rules.flows.gated import audit_of
from labels.rules.gate import Audit
from labels.rules.reasons import AUDIT_ROUTES, Reason


def completed_audit(context: ItemContext, outcome: Outcome) -> Audit | None:
    """The audit that this outcome completes, if any. Call this before the item moves on."""
    item = context.item
    in_progress = item.state == State.OPEN or item.reason == Reason.NO_REVIEWER
    decided = outcome.reason in (Reason.MAJORITY, Reason.TIE, Reason.EXPERT)
    if item.route in AUDIT_ROUTES and in_progress and decided:
        return audit_of(item.route, context.votes, outcome)
    return None


def record_audits(project: Project, audits: Sequence[Audit], now: datetime) -> None:
    locked = lock_project(project.pk)
    gate = open_gate(locked)
    if gate is None or locked.run is None:
        return
    reviewers = {each for audit in audits for each in audit.is_outvoted}
    model = RunPosteriors(locked.run).posterior_model_of(reviewers)
    if any(gate.fails(audit, model, locked.audit_alarms) for audit in audits):
        locked.audit_failed_at = now
    locked.save(update_fields=["audit_alarms", "audit_failed_at"])
