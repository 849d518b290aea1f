"""A job for each webhook, restores that followers can see, and forms that count once."""

from typing import Any

import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def keep_message_ids(apps: Apps, schema_editor: Any) -> None:
    """They were made from the secret, and a retry must keep its id."""
    webhooks = apps.get_model("labels", "Webhook").objects.using(schema_editor.connection.alias)
    webhooks.update(salt=models.F("secret"))


class Migration(migrations.Migration):

    dependencies = [
        ('labels', '0013_django_6'),
    ]

    operations = [
        migrations.CreateModel(
            name='Restore',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField()),
                ('last_announcement_id', models.BigIntegerField()),
                ('last_position', models.BigIntegerField()),
                ('new_position', models.BigIntegerField()),
                ('sequence_offset', models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name='Submission',
            fields=[
                ('page', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('content', models.CharField(max_length=64)),
                ('created_at', models.DateTimeField(db_index=True)),
                ('is_done', models.BooleanField(default=False)),
                ('location', models.TextField(blank=True)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name='job',
            name='job_unique',
        ),
        migrations.AddField(
            model_name='announcement',
            name='lost_item',
            field=models.CharField(blank=True, db_default='', default='', max_length=255),
        ),
        migrations.AddField(
            model_name='job',
            name='subject',
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name='member',
            name='followed_on',
            field=models.DateField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='webhook',
            name='former_secrets',
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.AddField(
            model_name='webhook',
            name='is_gone',
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name='webhook',
            name='salt',
            field=models.CharField(default='', editable=False, max_length=64),
        ),
        migrations.AlterField(
            model_name='announcement',
            name='topic',
            field=models.CharField(choices=[('label.final', 'label.final'), ('label.changed', 'label.changed'), ('label.withdrawn', 'label.withdrawn'), ('run.finished', 'run.finished'), ('feed.restored', 'feed.restored')], max_length=16),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(fields=('project', 'kind', 'subject'), name='job_unique'),
        ),
        migrations.AddField(
            model_name='restore',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.project'),
        ),
        migrations.AddField(
            model_name='submission',
            name='signed_in',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.RunPython(keep_message_ids),
    ]
