from django.db import migrations

lazy from labels.actions.importing.images import remove_photo_tags


class Migration(migrations.Migration):
    # A photo's old file is deleted only once its row is committed.
    atomic = False

    dependencies = [("labels", "0014_followers_and_archiving")]

    operations = [migrations.RunPython(lambda *_: remove_photo_tags(), migrations.RunPython.noop)]
