"""Tables and constraints. Deciding is left to `labels.rules` and `labels.actions`."""

from labels.db.lookups import Among
from labels.models.audit_log import Change, Deletion, Guidelines
from labels.models.budgets import Purse
from labels.models.events import Announcement, Delivery, Restore, Webhook
from labels.models.history import Decision
from labels.models.imports import Contender, Import, Prediction, StagedAnswer
from labels.models.items import Item
from labels.models.jobs import Heartbeat, Job, Schedule
from labels.models.people import Invitation, Member, Role, Token, User
from labels.models.projects import Field, LabelClass, Project
from labels.models.quality import Check, Record
from labels.models.reviews import Assignment, Queue, Review
from labels.models.runs import Flag, Run, Score
from labels.models.submissions import Submission
from labels.models.tallies import Tally

__all__ = [
    "Among",
    "Announcement",
    "Assignment",
    "Change",
    "Check",
    "Contender",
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
    "Prediction",
    "Project",
    "Purse",
    "Queue",
    "Record",
    "Restore",
    "Review",
    "Role",
    "Run",
    "Schedule",
    "Score",
    "StagedAnswer",
    "Submission",
    "Tally",
    "Token",
    "User",
    "Webhook",
]
