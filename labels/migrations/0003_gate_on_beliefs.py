"""Thresholds used to apply to the model's raw score, and now apply to the answer's probability."""

from django.apps.registry import Apps
from django.db import migrations
from django.utils import timezone


def close_gates_until_the_next_run(apps: Apps, schema_editor: object) -> None:
    Job, Project, Run = (apps.get_model("labels", name) for name in ("Job", "Project", "Run"))
    Run.objects.filter(model="").update(is_dropped=True)
    for run in Run.objects.exclude(thresholds=[]).defer("weights").iterator():
        run.figures["score_thresholds"], run.thresholds = run.thresholds, []
        run.save(update_fields=["figures", "thresholds"])
    for project in Project.objects.filter(run__isnull=False):
        due = {"due_at": timezone.now(), "cause": "upgrade", "attempts": 0}
        Job.objects.update_or_create(project=project, kind="retrain", defaults=due)


class Migration(migrations.Migration):
    dependencies = [("labels", "0002_spending")]
    operations = [migrations.RunPython(close_gates_until_the_next_run, migrations.RunPython.noop)]
