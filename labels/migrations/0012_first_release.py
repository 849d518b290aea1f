"""The tables of the first release, commit cc8a164, which took twelve migrations to make them."""

import datetime

import django.contrib.auth.models
import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.db.models.expressions
import django.utils.timezone
import timezone_field.fields
from django.conf import settings
from django.db import migrations, models

from labels.migrations import FIRST_RELEASE


class Migration(migrations.Migration):
    initial = True

    replaces = [("labels", name) for name in FIRST_RELEASE]

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name='Heartbeat',
            fields=[
                ('name', models.CharField(max_length=40, primary_key=True, serialize=False)),
                ('seen_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(max_length=64, unique=True)),
                ('name', models.CharField(max_length=150)),
                ('description', models.TextField(blank=True)),
                ('guidelines', models.TextField(blank=True, help_text='Reviewers see this Markdown beside every item.')),
                ('guidelines_version', models.PositiveIntegerField(default=0, editable=False)),
                ('flow', models.CharField(choices=[('two_then_tiebreak', 'two_then_tiebreak'), ('gated', 'gated'), ('single', 'single'), ('adaptive', 'adaptive'), ('verify', 'verify')], default='two_then_tiebreak', max_length=20)),
                ('audit_share', models.FloatField(default=0.05, help_text='In the gated flow, this random share of items gets the full flow regardless.', validators=[django.core.validators.MinValueValidator(0.01), django.core.validators.MaxValueValidator(1.0)])),
                ('further_share', models.FloatField(default=1.0, help_text='In the gated flow, first answers outside this random share stand unchecked.', validators=[django.core.validators.MinValueValidator(0.0), django.core.validators.MaxValueValidator(1.0)], verbose_name='share open to further review')),
                ('budget', models.FloatField(default=1.5, help_text='In the adaptive flow, the most reviews that an item may cost on average.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(20)])),
                ('gold_share', models.FloatField(default=0.05, help_text="This random share of a reviewer's items is gold, while any is new to them.", validators=[django.core.validators.MinValueValidator(0.0), django.core.validators.MaxValueValidator(0.5)])),
                ('check_size', models.PositiveIntegerField(default=50, help_text='The most labels of each class in the random sample that experts check.', validators=[django.core.validators.MaxValueValidator(1000)], verbose_name='checks a class')),
                ('panel_size', models.PositiveIntegerField(default=5, help_text='In the verify flow, the votes on each flag. A verdict needs more than half.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(25)])),
                ('panel_cap', models.PositiveIntegerField(default=500, help_text='In the verify flow, the most flags that go to the panel, worst first.', validators=[django.core.validators.MaxValueValidator(100000)])),
                ('panel_sample', models.PositiveIntegerField(default=0, help_text='In the verify flow, the panel also checks this many other flags, at random.', validators=[django.core.validators.MaxValueValidator(100000)])),
                ('flag_cap', models.PositiveIntegerField(default=200, help_text='The most flags that wait for the experts at one time.', validators=[django.core.validators.MaxValueValidator(5000)])),
                ('hold_minutes', models.PositiveIntegerField(default=10, help_text='How long an item stays with a reviewer who does not answer.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10080)])),
                ('show_ids', models.BooleanField(default=False, help_text="Show reviewers each item's id. Ids often give the class away.")),
                ('blur_images', models.BooleanField(default=False, help_text='Blur each image until the reviewer holds a key, or presses on it.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('published_batch', models.PositiveIntegerField(default=0, editable=False)),
                ('indexed_through', models.BigIntegerField(default=0, editable=False)),
                ('applying_import', models.BooleanField(default=False, editable=False)),
                ('voided_at', models.DateTimeField(editable=False, null=True)),
                ('audit_alarms', models.JSONField(default=dict, editable=False)),
                ('audit_failed_at', models.DateTimeField(editable=False, null=True)),
            ],
        ),
        migrations.CreateModel(
            name='User',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('password', models.CharField(max_length=128, verbose_name='password')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('is_superuser', models.BooleanField(default=False, help_text='Designates that this user has all permissions without explicitly assigning them.', verbose_name='superuser status')),
                ('username', models.CharField(error_messages={'unique': 'A user with that username already exists.'}, help_text='Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.', max_length=150, unique=True, validators=[django.contrib.auth.validators.UnicodeUsernameValidator()], verbose_name='username')),
                ('first_name', models.CharField(blank=True, max_length=150, verbose_name='first name')),
                ('last_name', models.CharField(blank=True, max_length=150, verbose_name='last name')),
                ('email', models.EmailField(blank=True, max_length=254, verbose_name='email address')),
                ('is_staff', models.BooleanField(default=False, help_text='Designates whether the user can log into this admin site.', verbose_name='staff status')),
                ('is_active', models.BooleanField(default=True, help_text='Designates whether this user should be treated as active. Unselect this instead of deleting accounts.', verbose_name='active')),
                ('date_joined', models.DateTimeField(default=django.utils.timezone.now, verbose_name='date joined')),
                ('link_mark', models.CharField(blank=True, default='', editable=False, max_length=40)),
                ('groups', models.ManyToManyField(blank=True, help_text='The groups this user belongs to. A user will get all permissions granted to each of their groups.', related_name='user_set', related_query_name='user', to='auth.group', verbose_name='groups')),
                ('user_permissions', models.ManyToManyField(blank=True, help_text='Specific permissions for this user.', related_name='user_set', related_query_name='user', to='auth.permission', verbose_name='user permissions')),
            ],
            options={
                'verbose_name': 'person',
                'verbose_name_plural': 'people',
            },
            managers=[
                ('objects', django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('items', 'Items'), ('reviews', 'Reviews'), ('predictions', 'Predictions')], max_length=11)),
                ('file_name', models.CharField(max_length=255)),
                ('upload', models.FileField(blank=True, max_length=255, upload_to='uploads')),
                ('options', models.JSONField(default=dict)),
                ('batch', models.PositiveIntegerField(null=True)),
                ('is_dry_run', models.BooleanField(default=False)),
                ('state', models.CharField(choices=[('draft', 'Draft'), ('queued', 'Queued'), ('staging', 'Staging'), ('applying', 'Applying'), ('checked', 'Checked'), ('done', 'Done'), ('failed', 'Failed')], default='queued', max_length=8)),
                ('message', models.TextField(blank=True)),
                ('notes', models.JSONField(default=list)),
                ('counts', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='imports', to='labels.project')),
            ],
        ),
        migrations.CreateModel(
            name='Contender',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=150)),
                ('imported_in', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.import')),
            ],
        ),
        migrations.CreateModel(
            name='LabelClass',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=150)),
                ('second_review', models.CharField(choices=[('gate', 'when the gate doubts it'), ('always', 'always'), ('never', 'only in audits')], default='gate', help_text='In the gated flow, when this first answer gets a second review.', max_length=6)),
                ('precision', models.FloatField(blank=True, help_text='How often this answer must be right where the gate keeps it, such as 0.98. If empty, the gate keeps labels no worse than two then tie-break.', null=True, validators=[django.core.validators.MinValueValidator(0.5), django.core.validators.MaxValueValidator(0.9999)])),
                ('former_names', models.JSONField(default=list, editable=False)),
                ('is_merging', models.BooleanField(default=False, editable=False)),
                ('published', models.BooleanField(default=True, editable=False)),
                ('merged_into', models.ForeignKey(db_index=False, editable=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.project')),
            ],
            options={
                'verbose_name': 'class',
                'verbose_name_plural': 'classes',
                'ordering': ['id'],
                'constraints': [
                    models.UniqueConstraint(fields=('project', 'name'), name='class_unique'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('external_id', models.CharField(max_length=255, verbose_name='id')),
                ('data', models.TextField()),
                ('batch', models.PositiveIntegerField()),
                ('priority', models.IntegerField(default=0)),
                ('shuffle', models.IntegerField()),
                ('draw', models.FloatField()),
                ('state', models.CharField(choices=[('open', 'open'), ('provisional', 'provisional'), ('expert', 'expert'), ('final', 'final'), ('excluded', 'excluded')], default='open', max_length=12)),
                ('reason', models.CharField(choices=[('needs_review', 'needs_review'), ('one_review', 'one_review'), ('majority', 'majority'), ('tie', 'tie'), ('no_reviewer', 'no_reviewer'), ('imported', 'imported'), ('expert', 'expert'), ('requested', 'requested'), ('erased', 'erased'), ('voided', 'voided'), ('gold', 'gold'), ('not_gold', 'not_gold'), ('referred', 'referred'), ('passed_on', 'passed_on'), ('sent_back', 'sent_back'), ('suspected', 'suspected'), ('merged', 'merged'), ('erasure', 'erasure'), ('kept', 'kept'), ('restricted', 'restricted'), ('doubted', 'doubted'), ('always_second', 'always_second'), ('ungated', 'ungated'), ('ungated_chosen', 'ungated_chosen'), ('audit', 'audit'), ('audit_of_kept', 'audit_of_kept'), ('audit_disputed', 'audit_disputed'), ('weighed', 'weighed'), ('further', 'further'), ('confident', 'confident'), ('budget_spent', 'budget_spent'), ('exhausted', 'exhausted'), ('with_panel', 'with_panel'), ('panel_closed', 'panel_closed'), ('verdict', 'verdict')], default='needs_review', max_length=16)),
                ('route', models.CharField(blank=True, choices=[('needs_review', 'needs_review'), ('one_review', 'one_review'), ('majority', 'majority'), ('tie', 'tie'), ('no_reviewer', 'no_reviewer'), ('imported', 'imported'), ('expert', 'expert'), ('requested', 'requested'), ('erased', 'erased'), ('voided', 'voided'), ('gold', 'gold'), ('not_gold', 'not_gold'), ('referred', 'referred'), ('passed_on', 'passed_on'), ('sent_back', 'sent_back'), ('suspected', 'suspected'), ('merged', 'merged'), ('erasure', 'erasure'), ('kept', 'kept'), ('restricted', 'restricted'), ('doubted', 'doubted'), ('always_second', 'always_second'), ('ungated', 'ungated'), ('ungated_chosen', 'ungated_chosen'), ('audit', 'audit'), ('audit_of_kept', 'audit_of_kept'), ('audit_disputed', 'audit_disputed'), ('weighed', 'weighed'), ('further', 'further'), ('confident', 'confident'), ('budget_spent', 'budget_spent'), ('exhausted', 'exhausted'), ('with_panel', 'with_panel'), ('panel_closed', 'panel_closed'), ('verdict', 'verdict')], max_length=16)),
                ('source', models.CharField(blank=True, choices=[('review', 'review'), ('majority', 'majority'), ('gate', 'gate'), ('weighted', 'weighted'), ('expert', 'expert'), ('panel', 'panel'), ('import', 'import')], max_length=8)),
                ('announced', models.PositiveIntegerField(db_default=0, default=0)),
                ('is_erased', models.BooleanField(db_default=False, default=False, verbose_name='erased')),
                ('is_gold', models.BooleanField(db_default=False, default=False, verbose_name='gold')),
                ('doubt', models.FloatField(blank=True, null=True)),
                ('is_referred', models.BooleanField(db_default=False, default=False)),
                ('least_reviews', models.PositiveIntegerField(db_default=0, default=0)),
                ('verdict', models.CharField(blank=True, choices=[('non_error', 'non_error'), ('correctable', 'correctable'), ('multi_label', 'multi_label'), ('neither', 'neither'), ('non_agreement', 'non_agreement')], db_default='', default='', max_length=13)),
                ('is_sampled', models.BooleanField(db_default=False, default=False)),
                ('slots', models.PositiveIntegerField(default=0)),
                ('review_count', models.PositiveIntegerField(default=0, verbose_name='reviews')),
                ('is_split', models.BooleanField(db_default=False, default=False)),
                ('hold_count', models.PositiveIntegerField(default=0, verbose_name='holds')),
                ('queued_at', models.DateTimeField(blank=True, null=True)),
                ('escalated_at', models.DateTimeField(blank=True, null=True)),
                ('given', models.ForeignKey(blank=True, db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('label', models.ForeignKey(blank=True, db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('proposed', models.ForeignKey(blank=True, db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('project', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.project')),
            ],
            options={
                'indexes': [
                    models.Index(fields=['project', 'id', 'batch', 'state', 'source', 'label', 'is_split', 'review_count'], name='item_by_project'),
                    models.Index(condition=models.Q(('slots', 0), ('state', 'open')), fields=['project', '-priority', 'batch', 'shuffle'], name='item_unstarted'),
                    models.Index(condition=models.Q(('queued_at__isnull', False)), fields=['project', 'queued_at'], name='item_started'),
                    models.Index(condition=models.Q(('escalated_at__isnull', False)), fields=['project', 'escalated_at'], name='item_escalated'),
                    models.Index(condition=models.Q(('doubt__isnull', False)), fields=['project', 'state', '-doubt'], name='item_weighed'),
                    models.Index(condition=models.Q(('is_gold', True)), fields=['project', 'shuffle'], name='item_gold'),
                    models.Index(condition=models.Q(('proposed__isnull', False)), fields=['project', 'verdict'], name='item_panel'),
                ],
                'constraints': [
                    models.UniqueConstraint(fields=('project', 'external_id'), name='item_id_unique'),
                    models.CheckConstraint(condition=models.Q(('slots__gte', django.db.models.expressions.CombinedExpression(models.F('review_count'), '+', models.F('hold_count')))), name='item_within_slots'),
                    models.CheckConstraint(condition=models.Q(models.Q(('label__isnull', False), ('state__in', ['provisional', 'final']), models.Q(('source', ''), _negated=True)), models.Q(models.Q(('state__in', ['provisional', 'final']), _negated=True), ('label__isnull', True), ('source', '')), _connector='OR'), name='item_label_matches_state'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Member',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=150)),
                ('role', models.CharField(choices=[('reviewer', 'Reviewer'), ('expert', 'Expert'), ('lead', 'Lead')], default='reviewer', max_length=8)),
                ('is_active', models.BooleanField(default=True, help_text='Clear this to remove the member. Their reviews stay.', verbose_name='active')),
                ('is_suspended', models.BooleanField(default=False, editable=False, verbose_name='suspended')),
                ('name_digest', models.CharField(blank=True, editable=False, max_length=64)),
                ('expert_turns', models.PositiveIntegerField(default=0, editable=False)),
                ('seen_until', models.DateTimeField(editable=False, null=True)),
                ('user', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('voiding_by', models.ForeignKey(db_index=False, editable=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.member')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='members', to='labels.project')),
            ],
            options={
                'verbose_name': 'membership',
                'indexes': [
                    models.Index(fields=['project', 'role'], name='member_by_role'),
                ],
                'constraints': [
                    models.UniqueConstraint(fields=('project', 'user'), name='member_once_per_project'),
                    models.UniqueConstraint(fields=('project', 'name'), name='member_name_unique'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Purse',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, primary_key=True, related_name='+', serialize=False, to='labels.project')),
                ('credit', models.PositiveIntegerField(default=0)),
                ('level', models.FloatField(null=True)),
                ('spent_on_gold', models.PositiveIntegerField(default=0)),
                ('planned_through', models.BigIntegerField(default=0)),
                ('rests_until', models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('import', 'Import'), ('retrain', 'Retrain'), ('score', 'Score'), ('resettle', 'Resettle'), ('restaff', 'Restaff'), ('spend', 'Spend'), ('void', 'Void'), ('convene', 'Convene'), ('merge', 'Merge'), ('compare', 'Compare'), ('deliver', 'Deliver'), ('index', 'Index')], max_length=8)),
                ('due_at', models.DateTimeField(null=True)),
                ('cause', models.CharField(blank=True, max_length=40)),
                ('lease_until', models.DateTimeField(null=True)),
                ('lease_number', models.PositiveBigIntegerField(default=0)),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('progress', models.CharField(blank=True, max_length=200)),
                ('error', models.TextField(blank=True)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='jobs', to='labels.project')),
            ],
            options={
                'constraints': [
                    models.UniqueConstraint(fields=('project', 'kind'), name='job_unique'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('reviewer', 'Reviewer'), ('expert', 'Expert'), ('lead', 'Lead')], max_length=8)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('expires_at', models.DateTimeField()),
                ('by', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.member')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='invitations', to='labels.project')),
            ],
        ),
        migrations.CreateModel(
            name='Guidelines',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('text', models.TextField(blank=True)),
                ('created_at', models.DateTimeField()),
                ('by', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.member')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='versions', to='labels.project')),
            ],
            options={
                'constraints': [
                    models.UniqueConstraint(fields=('project', 'number'), name='version_unique'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Field',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=150)),
                ('kind', models.CharField(choices=[('text', 'text'), ('number', 'number'), ('category', 'category'), ('image', 'image'), ('probability', 'probability'), ('embedding', 'embedding')], max_length=12)),
                ('shown', models.BooleanField(default=True, verbose_name='shown to reviewers')),
                ('used', models.BooleanField(default=True, verbose_name='used by the model')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.project')),
            ],
            options={
                'ordering': ['id'],
                'constraints': [
                    models.UniqueConstraint(fields=('project', 'name'), name='field_unique'),
                    models.CheckConstraint(condition=models.Q(('kind__in', ['probability', 'embedding']), ('shown', True), _negated=True), name='field_scores_never_shown', violation_error_message='Probabilities and embeddings are never shown.'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Check',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.FloatField()),
                ('drawn_at', models.DateTimeField()),
                ('is_current', models.BooleanField(default=True)),
                ('was_asked', models.BooleanField(default=False)),
                ('is_right', models.BooleanField(null=True)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='checks', to='labels.item')),
                ('label', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.project')),
            ],
            options={
                'indexes': [
                    models.Index(condition=models.Q(('is_current', True)), fields=['project', 'is_right', 'key'], name='check_in_sample'),
                ],
                'constraints': [
                    models.UniqueConstraint(condition=models.Q(('is_current', True)), fields=('item',), name='check_current_once'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Change',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('topic', models.CharField(choices=[('settings', 'Settings'), ('classes', 'Classes'), ('members', 'Members'), ('exports', 'Exports'), ('erasures', 'Erasures')], max_length=12)),
                ('text', models.TextField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('about', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.member')),
                ('by', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.member')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='changes', to='labels.project')),
            ],
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('queue', models.CharField(choices=[('review', 'Review'), ('expert', 'Expert')], max_length=6)),
                ('slot', models.PositiveIntegerField(null=True)),
                ('is_gold', models.BooleanField(default=False)),
                ('is_panel', models.BooleanField(default=False)),
                ('state', models.CharField(choices=[('held', 'Held'), ('answered', 'Answered'), ('skipped', 'Skipped'), ('lapsed', 'Lapsed'), ('voided', 'Voided')], default='held', max_length=8)),
                ('handed_at', models.DateTimeField()),
                ('expires_at', models.DateTimeField()),
                ('skipped_at', models.DateTimeField(null=True)),
                ('note', models.TextField(blank=True)),
                ('asks_expert', models.BooleanField(default=False)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='assignments', to='labels.item')),
                ('blind_label', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('member', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.member')),
                ('project', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.project')),
            ],
            options={
                'indexes': [
                    models.Index(condition=models.Q(('state', 'held')), fields=['member'], name='hold_by_member'),
                    models.Index(condition=models.Q(('skipped_at__isnull', False)), fields=['member', 'skipped_at'], name='skip_by_member'),
                    models.Index(condition=models.Q(('state', 'held')), fields=['project', 'expires_at'], name='hold_by_expiry'),
                ],
                'constraints': [
                    models.CheckConstraint(condition=models.Q(models.Q(('is_gold', False), ('queue', 'review'), ('slot__gte', 1), ('slot__isnull', False)), models.Q(('is_gold', True), ('queue', 'review'), ('slot__isnull', True)), models.Q(('is_gold', False), ('queue', 'expert'), ('slot__isnull', True)), _connector='OR'), name='assignment_slot_for_reviewers'),
                    models.UniqueConstraint(condition=models.Q(('state__in', ['held', 'answered'])), fields=('item', 'slot'), name='assignment_slot_taken_once'),
                    models.UniqueConstraint(condition=models.Q(('queue', 'review')), fields=('item', 'member'), name='assignment_once_per_reviewer'),
                    models.UniqueConstraint(condition=models.Q(('queue', 'expert'), ('state', 'held')), fields=('item',), name='assignment_one_expert_at_a_time'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Review',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('choice', models.CharField(blank=True, choices=[('given', 'given'), ('proposed', 'proposed'), ('both', 'both'), ('neither', 'neither')], max_length=8)),
                ('note', models.TextField(blank=True)),
                ('kind', models.CharField(choices=[('review', 'Review'), ('import', 'Import'), ('expert', 'Expert'), ('gold', 'Gold'), ('panel', 'Panel')], max_length=6)),
                ('counts', models.BooleanField(default=True)),
                ('created_at', models.DateTimeField(verbose_name='at')),
                ('voided_at', models.DateTimeField(null=True)),
                ('answered', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('assignment', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.assignment')),
                ('item', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='reviews', to='labels.item')),
                ('label', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('member', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.member', verbose_name='by')),
            ],
            options={
                'indexes': [
                    models.Index(fields=['item', 'member'], name='review_by_item'),
                    models.Index(fields=['member', 'created_at'], name='review_by_day'),
                    models.Index(condition=models.Q(('kind', 'expert'), ('kind', 'gold'), ('kind', 'panel'), _connector='OR'), fields=['kind', 'id'], name='review_of_a_rare_kind'),
                ],
                'constraints': [
                    models.UniqueConstraint(condition=models.Q(('counts', True), models.Q(('kind', 'expert'), _negated=True)), fields=('item', 'member'), name='review_once_per_reviewer'),
                    models.UniqueConstraint(condition=models.Q(('assignment__isnull', False)), fields=('assignment',), name='review_once_per_assignment'),
                    models.CheckConstraint(condition=models.Q(models.Q(('kind__in', ['review', 'panel']), _negated=True), ('assignment__isnull', False), _connector='OR'), name='review_needs_a_slot'),
                    models.CheckConstraint(condition=models.Q(('label__isnull', False), ('choice__in', ['both', 'neither']), _connector='OR'), name='review_has_an_answer'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cause', models.CharField(max_length=40)),
                ('state', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('skipped', 'Skipped'), ('failed', 'Failed')], default='running', max_length=7)),
                ('message', models.TextField(blank=True)),
                ('notes', models.JSONField(default=list)),
                ('started_at', models.DateTimeField()),
                ('finished_at', models.DateTimeField(null=True)),
                ('last_decision_id', models.BigIntegerField(default=0)),
                ('class_ids', models.JSONField(default=list)),
                ('scored_batch', models.PositiveIntegerField(default=0)),
                ('parameters', models.JSONField(default=dict)),
                ('figures', models.JSONField(default=dict)),
                ('comparison', models.JSONField(default=dict)),
                ('weights', models.JSONField(default=dict)),
                ('thresholds', models.JSONField(default=list)),
                ('precisions', models.JSONField(default=list)),
                ('overturn_rate', models.FloatField(default=0.0)),
                ('surprise_rate', models.FloatField(default=0.0)),
                ('model', models.FileField(blank=True, max_length=255, upload_to='models')),
                ('is_dropped', models.BooleanField(default=False)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='labels.project')),
            ],
        ),
        migrations.CreateModel(
            name='Record',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('accuracy', models.FloatField()),
                ('evidence', models.FloatField()),
                ('confusion', models.BinaryField()),
                ('mistakes', models.JSONField()),
                ('agreement', models.FloatField(null=True)),
                ('checked', models.PositiveIntegerField()),
                ('checked_right', models.PositiveIntegerField()),
                ('seconds', models.FloatField(null=True, verbose_name='median seconds an answer')),
                ('member', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.member')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.run')),
            ],
            options={
                'constraints': [
                    models.UniqueConstraint(fields=('run', 'member'), name='record_unique'),
                ],
            },
        ),
        migrations.AddField(
            model_name='project',
            name='run',
            field=models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.run', verbose_name='run in force'),
        ),
        migrations.CreateModel(
            name='Flag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('score', models.FloatField(null=True, verbose_name="label's score")),
                ('suspicion', models.FloatField()),
                ('rank', models.FloatField()),
                ('state', models.CharField(choices=[('open', 'Open'), ('confirmed', 'label confirmed'), ('overturned', 'label overturned'), ('withdrawn', 'Withdrawn'), ('deferred', 'Deferred')], default='open', max_length=10)),
                ('opened_at', models.DateTimeField()),
                ('closed_at', models.DateTimeField(null=True)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='flags', to='labels.item')),
                ('label', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('proposed', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.project')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.run')),
            ],
            options={
                'indexes': [
                    models.Index(condition=models.Q(('state', 'open')), fields=['project', '-rank'], name='flag_worst_first'),
                ],
                'constraints': [
                    models.UniqueConstraint(condition=models.Q(('state', 'open')), fields=('item',), name='flag_open_once'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(verbose_name='at')),
                ('reason', models.CharField(choices=[('needs_review', 'needs_review'), ('one_review', 'one_review'), ('majority', 'majority'), ('tie', 'tie'), ('no_reviewer', 'no_reviewer'), ('imported', 'imported'), ('expert', 'expert'), ('requested', 'requested'), ('erased', 'erased'), ('voided', 'voided'), ('gold', 'gold'), ('not_gold', 'not_gold'), ('referred', 'referred'), ('passed_on', 'passed_on'), ('sent_back', 'sent_back'), ('suspected', 'suspected'), ('merged', 'merged'), ('erasure', 'erasure'), ('kept', 'kept'), ('restricted', 'restricted'), ('doubted', 'doubted'), ('always_second', 'always_second'), ('ungated', 'ungated'), ('ungated_chosen', 'ungated_chosen'), ('audit', 'audit'), ('audit_of_kept', 'audit_of_kept'), ('audit_disputed', 'audit_disputed'), ('weighed', 'weighed'), ('further', 'further'), ('confident', 'confident'), ('budget_spent', 'budget_spent'), ('exhausted', 'exhausted'), ('with_panel', 'with_panel'), ('panel_closed', 'panel_closed'), ('verdict', 'verdict')], max_length=16)),
                ('state', models.CharField(choices=[('open', 'open'), ('provisional', 'provisional'), ('expert', 'expert'), ('final', 'final'), ('excluded', 'excluded')], max_length=12)),
                ('source', models.CharField(blank=True, choices=[('review', 'review'), ('majority', 'majority'), ('gate', 'gate'), ('weighted', 'weighted'), ('expert', 'expert'), ('panel', 'panel'), ('import', 'import')], max_length=8)),
                ('changes_label', models.BooleanField()),
                ('review_count', models.PositiveIntegerField(verbose_name='reviews so far')),
                ('score', models.FloatField(null=True)),
                ('threshold', models.FloatField(null=True)),
                ('note', models.TextField(blank=True, db_default='', default='')),
                ('overturned', models.BooleanField(null=True)),
                ('imported_in', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.import')),
                ('item', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.PROTECT, related_name='decisions', to='labels.item')),
                ('label', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('previous_label', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('by', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.member')),
                ('project', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.project')),
                ('run', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.run')),
            ],
            options={
                'verbose_name': 'label',
                'indexes': [
                    models.Index(condition=models.Q(('changes_label', True)), fields=['project', 'id'], name='label_changes'),
                    models.Index(condition=models.Q(('overturned__isnull', False)), fields=['project', 'created_at'], name='audits'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Announcement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('topic', models.CharField(choices=[('label.final', 'label.final'), ('label.changed', 'label.changed'), ('label.withdrawn', 'label.withdrawn'), ('run.finished', 'run.finished')], max_length=16)),
                ('created_at', models.DateTimeField()),
                ('position', models.BigIntegerField(null=True)),
                ('batch', models.PositiveIntegerField(default=0)),
                ('sequence', models.PositiveIntegerField(default=0)),
                ('source', models.CharField(blank=True, max_length=8)),
                ('item', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.item')),
                ('label', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('previous_label', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('project', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.project')),
                ('run', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.run')),
            ],
            options={
                'indexes': [
                    models.Index(condition=models.Q(('position__isnull', True)), fields=['project', 'batch', 'id'], name='announcement_unplaced'),
                ],
                'constraints': [
                    models.UniqueConstraint(fields=('item', 'sequence'), name='announcement_in_sequence'),
                    models.UniqueConstraint(condition=models.Q(('position__isnull', False)), fields=('project', 'position'), name='announcement_in_feed'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Schedule',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('enabled', models.BooleanField(default=True)),
                ('after_changes', models.PositiveIntegerField(default=100, validators=[django.core.validators.MinValueValidator(1)], verbose_name='after this many label changes')),
                ('nightly_at', models.TimeField(default=datetime.time(3, 0), help_text='Retrains at this time if any label has changed.')),
                ('time_zone', timezone_field.fields.TimeZoneField(default='UTC')),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='schedule', to='labels.project')),
            ],
        ),
        migrations.CreateModel(
            name='Score',
            fields=[
                ('pk', models.CompositePrimaryKey('run', 'item', blank=True, editable=False, primary_key=True, serialize=False)),
                ('probabilities', models.BinaryField()),
                ('suspicion', models.FloatField(null=True)),
                ('doubted', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('item', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='labels.item')),
                ('proposed', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
                ('run', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.run')),
            ],
            options={
                'indexes': [
                    models.Index(condition=models.Q(('suspicion__isnull', False)), fields=['run', '-suspicion', 'item'], name='score_worst_first'),
                ],
            },
        ),
        migrations.CreateModel(
            name='StagedAnswer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('outputs', models.TextField(blank=True, db_default='', default='')),
                ('reviewer', models.CharField(blank=True, max_length=150)),
                ('details', models.TextField(blank=True, db_default='', default='')),
                ('imported_in', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.import')),
                ('item', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.item')),
                ('label', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
            ],
        ),
        migrations.CreateModel(
            name='Tally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('counts', models.TextField()),
                ('project', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.project')),
            ],
        ),
        migrations.CreateModel(
            name='Token',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(editable=False, max_length=64, unique=True)),
                ('name', models.CharField(blank=True, max_length=100)),
                ('ending', models.CharField(blank=True, editable=False, max_length=4)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tokens', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Webhook',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.CharField(max_length=2000)),
                ('secret', models.CharField(editable=False, max_length=64)),
                ('topics', models.JSONField()),
                ('is_active', models.BooleanField(default=True, verbose_name='active')),
                ('created_at', models.DateTimeField()),
                ('cursor', models.BigIntegerField(default=0, editable=False)),
                ('failed_rounds', models.PositiveIntegerField(default=0, editable=False)),
                ('rests_until', models.DateTimeField(editable=False, null=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='webhooks', to='labels.project')),
            ],
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('delivered', 'Delivered'), ('failed', 'Failed')], default='waiting', max_length=9)),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('due_at', models.DateTimeField(null=True)),
                ('tried_at', models.DateTimeField(null=True)),
                ('result', models.CharField(blank=True, max_length=200)),
                ('announcement', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.announcement')),
                ('webhook', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='labels.webhook')),
            ],
            options={
                'indexes': [
                    models.Index(fields=['webhook', 'state', 'id'], name='delivery_by_state'),
                    models.Index(condition=models.Q(('state', 'waiting')), fields=['webhook', 'due_at', 'id'], name='delivery_due'),
                ],
                'constraints': [
                    models.UniqueConstraint(fields=('webhook', 'announcement'), name='delivery_once'),
                ],
            },
        ),
        migrations.CreateModel(
            name='Prediction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('contender', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.contender')),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.item')),
                ('label', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='labels.labelclass')),
            ],
            options={
                'constraints': [
                    models.UniqueConstraint(fields=('contender', 'item'), name='prediction_once'),
                ],
            },
        ),
    ]
