from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("labels", "0015_photos_without_tags")]

    operations = [
        migrations.AddField(
            model_name="assignment", name="blind_at", field=models.DateTimeField(null=True)
        ),
    ]
