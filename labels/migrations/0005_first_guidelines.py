from django.apps.registry import Apps
from django.db import migrations


def keep_as_first_version(apps: Apps, schema_editor: object) -> None:
    written = apps.get_model("labels", "Project").objects.exclude(guidelines="")
    for project in written:
        apps.get_model("labels", "Guidelines").objects.create(
            project=project, number=1, text=project.guidelines, created_at=project.created_at
        )
    written.update(guidelines_version=1)


class Migration(migrations.Migration):
    dependencies = [("labels", "0004_pages_and_panel")]
    operations = [migrations.RunPython(keep_as_first_version, migrations.RunPython.noop)]
