"""Tables and constraints. Deciding is left to `labels.rules` and `labels.actions`."""

from labels.db.lookups import Among
from labels.models.audit_log import AuditLogEntry, Deletion, Guidelines
from labels.models.budgets import BudgetCredit
from labels.models.counters import CounterDelta
from labels.models.events import Delivery, OutboxEvent, Restore, Webhook
from labels.models.history import Decision
from labels.models.imports import ComparedModel, Import, Prediction, StagedAnswer
from labels.models.items import Item
from labels.models.jobs import Heartbeat, Job, Schedule
from labels.models.people import Invitation, Member, Role, Token, User
from labels.models.projects import Field, LabelClass, Project
from labels.models.quality import ReviewerStats, SpotCheck
from labels.models.reviews import Assignment, Queue, Review
from labels.models.runs import Flag, Run, Score
from labels.models.submissions import Submission

__all__ = [
    "Among",
    "Assignment",
    "AuditLogEntry",
    "BudgetCredit",
    "ComparedModel",
    "CounterDelta",
    "Decision",
    "Deletion",
    "Delivery",
    "Field",
    "Flag",
    "Guidelines",
    "Heartbeat",
    "Import",
    "Invitation",
    "Item",
    "Job",
    "LabelClass",
    "Member",
    "OutboxEvent",
    "Prediction",
    "Project",
    "Queue",
    "Restore",
    "Review",
    "ReviewerStats",
    "Role",
    "Run",
    "Schedule",
    "Score",
    "SpotCheck",
    "StagedAnswer",
    "Submission",
    "Token",
    "User",
    "Webhook",
]
