"""The function that does each kind of job."""

from collections.abc import Callable

from labels.actions.jobs.leases import Lease
from labels.models import Job

# Lazy, so that a process loads the numeric libraries only once it needs them.
# isort: split
lazy from labels.actions.delivery.webhook_job import deliver
lazy from labels.actions.importing.indexing import index_items
lazy from labels.actions.importing.lifecycle import finish_imports
lazy from labels.actions.learning.comparing import compare_trainings
lazy from labels.actions.learning.retraining import retrain
lazy from labels.actions.learning.scoring import score_new_items
lazy from labels.actions.people.voiding import finish_voiding
lazy from labels.actions.projects.classes import finish_merges
lazy from labels.actions.retention.deleting import finish_deletion
lazy from labels.actions.reviewing.panel_selection import select_for_panel
lazy from labels.actions.reviewing.resettling import resettle, restaff
lazy from labels.actions.reviewing.spending import spend

# Each is in a lambda, because naming a lazy import loads it.
HANDLERS: dict[Job.Kind, Callable[[Lease], object]] = {
    Job.Kind.IMPORT: lambda lease: finish_imports(lease),
    Job.Kind.RETRAIN: lambda lease: retrain(lease),
    Job.Kind.SCORE: lambda lease: score_new_items(lease),
    Job.Kind.RESETTLE: lambda lease: resettle(lease),
    Job.Kind.RESTAFF: lambda lease: restaff(lease),
    Job.Kind.SPEND: lambda lease: spend(lease),
    Job.Kind.VOID: lambda lease: finish_voiding(lease),
    Job.Kind.SELECT_FOR_PANEL: lambda lease: select_for_panel(lease),
    Job.Kind.MERGE: lambda lease: finish_merges(lease),
    Job.Kind.COMPARE: lambda lease: compare_trainings(lease),
    Job.Kind.DELIVER: lambda lease: deliver(lease),
    Job.Kind.INDEX: lambda lease: index_items(lease),
    Job.Kind.DELETE: lambda lease: finish_deletion(lease),
}
