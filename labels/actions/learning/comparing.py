"""A run's comparison of trainings. It takes longer than the run, so it is made only when wanted."""

from labels.actions.jobs.leases import MAX_ATTEMPTS, Lease
from labels.models import Project, Run
from labels.queries.learning.snapshot import snapshot_of
from labels.training import read_inputs
from labels.training.comparison import NoComparison, compare
from labels.training.features.inputs import NoInputs


def compare_trainings(lease: Lease) -> None:
    project = Project.objects.get(pk=lease.project_id)
    wanted = list(project.runs.filter(comparison__has_key="is_wanted").values_list("id", flat=True))
    if not wanted:
        return
    try:
        if lease.attempts > MAX_ATTEMPTS:
            raise NoComparison(
                f"The comparison failed {MAX_ATTEMPTS} times. The worker's log says why."
            )
        snapshot = snapshot_of(project)
        comparison = compare(snapshot.data, read_inputs(snapshot.content), snapshot.class_ids)
    except (NoComparison, NoInputs) as reason:
        comparison = {"why_not": str(reason)}
    with lease.step():
        Run.objects.filter(pk__in=wanted).update(comparison=comparison)
