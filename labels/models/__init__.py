"""Tables and constraints. Deciding is left to `labels.rules` and `labels.actions`."""

from labels.models.budgets import Purse
from labels.models.history import Decision
from labels.models.imports import Import, StagedAnswer
from labels.models.items import Item
from labels.models.jobs import Heartbeat, Job, Schedule
from labels.models.people import Member, Role, Token, User
from labels.models.projects import Field, LabelClass, Project
from labels.models.quality import Check, Record
from labels.models.reviews import Assignment, Queue, Review
from labels.models.runs import Flag, Run, Score

__all__ = [
    "Assignment",
    "Check",
    "Decision",
    "Field",
    "Flag",
    "Heartbeat",
    "Import",
    "Item",
    "Job",
    "LabelClass",
    "Member",
    "Project",
    "Purse",
    "Queue",
    "Record",
    "Review",
    "Role",
    "Run",
    "Schedule",
    "Score",
    "StagedAnswer",
    "Token",
    "User",
]
