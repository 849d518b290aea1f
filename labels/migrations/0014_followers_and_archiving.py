"""A job for each webhook, restores that followers see, archiving, and forms that count once."""

import datetime
from typing import Any

import django.core.validators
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
            name='Deletion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(max_length=64)),
                ('name', models.CharField(max_length=150)),
                ('items', models.PositiveBigIntegerField()),
                ('created_at', models.DateTimeField(auto_now_add=True, verbose_name='deleted at')),
            ],
            options={
                'verbose_name': 'deleted project',
            },
        ),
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
        migrations.AlterModelManagers(
            name='user',
            managers=[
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
            model_name='assignment',
            name='blind_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='change',
            name='admin',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='check',
            name='was_flagged',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='guidelines',
            name='admin',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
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
            model_name='project',
            name='flag_threshold',
            field=models.FloatField(default=0.1, help_text='A label is flagged only if it is at least this likely to be wrong. 0.1 is 10%.', validators=[django.core.validators.MinValueValidator(0.0), django.core.validators.MaxValueValidator(1.0)]),
        ),
        migrations.AddField(
            model_name='project',
            name='is_archived',
            field=models.BooleanField(db_default=False, default=False, editable=False, verbose_name='archived'),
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
        migrations.AlterField(
            model_name='job',
            name='kind',
            field=models.CharField(choices=[('import', 'Import'), ('retrain', 'Retrain'), ('score', 'Score'), ('resettle', 'Resettle'), ('restaff', 'Restaff'), ('spend', 'Spend'), ('void', 'Void'), ('convene', 'Select For Panel'), ('merge', 'Merge'), ('compare', 'Compare'), ('deliver', 'Deliver'), ('index', 'Index'), ('delete', 'Delete')], max_length=8),
        ),
        migrations.AlterField(
            model_name='labelclass',
            name='precision',
            field=models.FloatField(blank=True, help_text='In the gated flow, 0.98 asks that 98% of the kept answers of this class are right. If you leave it empty, the gate aims to be as good as two reviews and a tie-break.', null=True, validators=[django.core.validators.MinValueValidator(0.5), django.core.validators.MaxValueValidator(0.9999)]),
        ),
        migrations.AlterField(
            model_name='labelclass',
            name='second_review',
            field=models.CharField(choices=[('gate', 'when the gate doubts it'), ('always', 'always'), ('never', 'only in audits')], default='gate', help_text='In the gated flow, this says when a first answer of this class is checked.', max_length=6),
        ),
        migrations.AlterField(
            model_name='project',
            name='check_size',
            field=models.PositiveIntegerField(default=50, help_text='Experts check up to this many random labels of each class, to measure how many are wrong. 0 switches this off.', validators=[django.core.validators.MaxValueValidator(1000)], verbose_name='most spot checks per class'),
        ),
        migrations.AlterField(
            model_name='project',
            name='further_share',
            field=models.FloatField(default=1.0, help_text='Leave this at 1 to let the gate decide. At 0.3, only a random 30% of the items can get a second review, and the rest keep their first answer unless they are audited.', validators=[django.core.validators.MinValueValidator(0.0), django.core.validators.MaxValueValidator(1.0)], verbose_name='share open to further review'),
        ),
        migrations.AlterField(
            model_name='project',
            name='panel_size',
            field=models.PositiveIntegerField(default=5, help_text='Each flag gets this many votes. A verdict needs more than half of them.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(25)]),
        ),
        migrations.AlterField(
            model_name='project',
            name='audit_share',
            field=models.FloatField(default=0.05, help_text='To test the gate, this random share of the items gets two reviews and a tie-break whatever their score. 0.05 means 5%.', validators=[django.core.validators.MinValueValidator(0.01), django.core.validators.MaxValueValidator(1.0)], verbose_name='share of items audited'),
        ),
        migrations.AlterField(
            model_name='project',
            name='budget',
            field=models.FloatField(default=1.5, help_text='In the adaptive flow, the most reviews that an item may cost on average.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(20)], verbose_name='budget, in reviews per item'),
        ),
        migrations.AlterField(
            model_name='project',
            name='flag_cap',
            field=models.PositiveIntegerField(default=200, help_text='At most this many labels that look wrong wait for the experts at one time.', validators=[django.core.validators.MaxValueValidator(5000)], verbose_name='most open flags'),
        ),
        migrations.AlterField(
            model_name='project',
            name='flow',
            field=models.CharField(choices=[('two_then_tiebreak', 'Two, then a tie-break'), ('adaptive', 'Adaptive budget'), ('gated', 'Gated'), ('single', 'Single review'), ('verify', 'Verify a labeled set')], default='two_then_tiebreak', max_length=20),
        ),
        migrations.AlterField(
            model_name='project',
            name='gold_share',
            field=models.FloatField(default=0.05, help_text="Gold items have a known label, and test the reviewers. This share of a reviewer's items is gold, until they have seen them all. 0.05 means 5%.", validators=[django.core.validators.MinValueValidator(0.0), django.core.validators.MaxValueValidator(0.5)], verbose_name='share of gold items'),
        ),
        migrations.AlterField(
            model_name='project',
            name='hold_minutes',
            field=models.PositiveIntegerField(default=10, help_text='If a reviewer has not answered by then, the item can go to somebody else.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10080)], verbose_name='minutes to answer an item'),
        ),
        migrations.AlterField(
            model_name='project',
            name='panel_cap',
            field=models.PositiveIntegerField(default=500, help_text='In the verify flow, the panel checks up to this many of the worst flags.', validators=[django.core.validators.MaxValueValidator(100000)], verbose_name='most flags for the panel'),
        ),
        migrations.AlterField(
            model_name='project',
            name='panel_sample',
            field=models.PositiveIntegerField(default=0, help_text='In the verify flow, the panel also checks this many other flags, at random.', validators=[django.core.validators.MaxValueValidator(100000)], verbose_name='random sample for the panel'),
        ),
        migrations.AlterField(
            model_name='project',
            name='show_ids',
            field=models.BooleanField(default=False, help_text="Show reviewers each item's id. Ids often give the class away.", verbose_name="show items' ids"),
        ),
        migrations.AlterField(
            model_name='schedule',
            name='after_changes',
            field=models.PositiveIntegerField(default=100, validators=[django.core.validators.MinValueValidator(1)], verbose_name='label changes that start a run'),
        ),
        migrations.AlterField(
            model_name='schedule',
            name='enabled',
            field=models.BooleanField(default=True, verbose_name='retrain by itself'),
        ),
        migrations.AlterField(
            model_name='schedule',
            name='nightly_at',
            field=models.TimeField(default=datetime.time(3, 0), help_text='Retrains at this time if any label has changed.', verbose_name='time of the nightly run'),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(fields=('project', 'kind', 'subject'), name='job_unique'),
        ),
        migrations.AddField(
            model_name='deletion',
            name='by',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='deletion',
            name='project',
            field=models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='deletion', to='labels.project'),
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
        migrations.AlterField(
            model_name='decision',
            name='reason',
            field=models.CharField(choices=[('needs_review', 'needs_review'), ('one_review', 'one_review'), ('majority', 'majority'), ('tie', 'tie'), ('no_reviewer', 'no_reviewer'), ('imported', 'imported'), ('expert', 'expert'), ('requested', 'requested'), ('erased', 'erased'), ('weighed', 'weighed'), ('further', 'further'), ('confident', 'confident'), ('budget_spent', 'budget_spent'), ('exhausted', 'exhausted'), ('with_panel', 'with_panel'), ('panel_closed', 'panel_closed'), ('verdict', 'verdict'), ('kept', 'kept'), ('restricted', 'restricted'), ('doubted', 'doubted'), ('always_second', 'always_second'), ('ungated', 'ungated'), ('ungated_chosen', 'ungated_chosen'), ('audit', 'audit'), ('audit_of_kept', 'audit_of_kept'), ('audit_disputed', 'audit_disputed'), ('voided', 'voided'), ('gold', 'gold'), ('not_gold', 'not_gold'), ('referred', 'referred'), ('passed_on', 'passed_on'), ('sent_back', 'sent_back'), ('suspected', 'suspected'), ('merged', 'merged'), ('erasure', 'erasure')], max_length=16),
        ),
        migrations.AlterField(
            model_name='item',
            name='reason',
            field=models.CharField(choices=[('needs_review', 'needs_review'), ('one_review', 'one_review'), ('majority', 'majority'), ('tie', 'tie'), ('no_reviewer', 'no_reviewer'), ('imported', 'imported'), ('expert', 'expert'), ('requested', 'requested'), ('erased', 'erased'), ('weighed', 'weighed'), ('further', 'further'), ('confident', 'confident'), ('budget_spent', 'budget_spent'), ('exhausted', 'exhausted'), ('with_panel', 'with_panel'), ('panel_closed', 'panel_closed'), ('verdict', 'verdict'), ('kept', 'kept'), ('restricted', 'restricted'), ('doubted', 'doubted'), ('always_second', 'always_second'), ('ungated', 'ungated'), ('ungated_chosen', 'ungated_chosen'), ('audit', 'audit'), ('audit_of_kept', 'audit_of_kept'), ('audit_disputed', 'audit_disputed')], default='needs_review', max_length=16),
        ),
        migrations.AlterField(
            model_name='item',
            name='route',
            field=models.CharField(blank=True, choices=[('weighed', 'weighed'), ('with_panel', 'with_panel'), ('kept', 'kept'), ('restricted', 'restricted'), ('doubted', 'doubted'), ('always_second', 'always_second'), ('ungated', 'ungated'), ('ungated_chosen', 'ungated_chosen'), ('audit', 'audit'), ('audit_of_kept', 'audit_of_kept'), ('audit_disputed', 'audit_disputed')], max_length=16),
        ),
        migrations.RunPython(keep_message_ids),
    ]
